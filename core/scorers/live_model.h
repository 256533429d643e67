#pragma once

#include <memory>

#include "absl/status/status.h"
#include "core/base/progress.h"
#include "core/scorers/learned_model.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

// A trained model, with the state of each node that changes with the graph: the folded-in ORFP
// features and the ranker's profiles. That state is a function of the model and the graph alone, so
// it is not stored. Copies share memory, with CowArray's rule for threads.
class LiveModel {
 public:
  // `ranker` is null unless there is one to serve. Call CatchUp before the model answers.
  LiveModel(v1::ModelInfo info, orfp::Model orfp, std::shared_ptr<const Ranker> ranker);
  LiveModel(v1::ModelInfo info, LearnedModel learned)
      : LiveModel(std::move(info), orfp::Model(std::move(learned.orfp)), learned.ranker) {}

  // Brings the nodes' state up to a later state of the model's graph, at a cost in proportion to
  // what has changed since the last call. After a failure the model must be dropped.
  absl::Status CatchUp(std::shared_ptr<const Graph> graph, int threads = 0,
                       const Progress& progress = {});
  bool HasCaughtUpWith(const Graph& graph) const { return graph_.get() == &graph; }

  // Between two catch-ups, a new node may take the number of a deleted one, whose state it must not
  // inherit. The model is safe from that for a graph whose count of reused numbers is this one.
  uint64_t reuse_count() const { return cleared_for_->names().reuse_count(); }
  // Returns a copy that is safe for a later graph, because it knows nothing of such new nodes. That
  // is far quicker than to catch up.
  LiveModel WithoutReusedNumbers(std::shared_ptr<const Graph> graph) const;

  // Returns a copy that knows of one node's links in `graph`, an edited copy of the model's own.
  LiveModel WithNode(const Graph& graph, NodeId node) const;

  // Returns how many of the nodes that training saw were still there at the last catch-up.
  size_t surviving_nodes() const { return surviving_nodes_; }

  // Describes the model as it was trained.
  const v1::ModelInfo& info() const { return info_; }
  void set_version(uint64_t version) { info_.set_version(version); }
  void set_graph_edits(uint64_t edits) { info_.set_graph_edits(edits); }

  // Whether training chose a ranker whose features this version does not all have, or a formula
  // that it does not have.
  bool is_outdated() const {
    const v1::Scorer chosen = info_.ranker().scorer();
    return info_.has_ranker() && ranker_ == nullptr &&
           (chosen == v1::SCORER_RANKER || chosen == v1::SCORER_UNSPECIFIED);
  }
  // Returns what `auto` stands for. For an outdated model that is the best formula that is known.
  v1::Scorer auto_scorer() const {
    if (!is_outdated()) return info_.ranker().scorer();
    const v1::Scorer best = info_.ranker().best_closed_form();
    return best == v1::SCORER_UNSPECIFIED ? v1::SCORER_PI : best;
  }

  const orfp::Model& orfp() const { return orfp_; }
  const Ranker* ranker() const { return ranker_.get(); }

  // `graph` may be a little older or newer than the one that the model has caught up with.
  FeatureSources SourcesOn(const Graph& graph) const { return {graph, profiles_, orfp_}; }

 private:
  v1::ModelInfo info_;
  orfp::Model orfp_;
  std::shared_ptr<const Ranker> ranker_;
  NodeProfiles profiles_;
  size_t surviving_nodes_ = 0;
  std::shared_ptr<const Graph> graph_;
  std::shared_ptr<const Graph> cleared_for_;  // This is graph_, or a later state of it.
};

// The models that answer for one graph; either may be null, and often they are the same.
struct ServedModels {
  bool operator==(const ServedModels&) const = default;

  std::shared_ptr<const LiveModel> for_orfp;
  std::shared_ptr<const LiveModel> for_auto;
};

// A pointer that does not own: the graph must outlive its users.
inline std::shared_ptr<const Graph> Borrowed(const Graph& graph) {
  return {std::shared_ptr<void>(), &graph};
}

}  // namespace linkrec

#pragma once

#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "core/base/progress.h"
#include "core/scorers/learned_model.h"
#include "core/scorers/ranker/profile_tracker.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

// A trained model, with the state of each node that changes with the graph: the folded-in ORFP
// features, or the ranker's profiles. That state is a function of the model and the graph alone, so
// it is not stored. Copies share memory, with CowArray's rule for threads.
class LiveModel {
 public:
  // Call CatchUp before the model answers.
  LiveModel(v1::ModelInfo info, LearnedModel learned);

  // Brings the nodes' state up to a later state of the model's graph, at a cost in proportion to
  // what has changed since the last call. After a failure the model must be dropped.
  absl::Status CatchUp(std::shared_ptr<const Graph> graph, int threads = 0,
                       const Progress& progress = {});
  bool HasCaughtUpWith(const Graph& graph) const { return graph_.get() == &graph; }

  // Between two catch-ups, a new node may take the number of a deleted one, whose ORFP features it
  // must not inherit. The model is safe from that for a graph whose count of reused numbers is this
  // one.
  uint64_t reuse_count() const { return cleared_for_->names().reuse_count(); }
  // Returns a copy that is safe for a later graph, because it knows nothing of such new nodes. That
  // is far quicker than to catch up.
  LiveModel WithoutReusedNumbers(std::shared_ptr<const Graph> graph) const;

  // Returns a copy whose ORFP model knows of one node's links in `graph`, an edited copy of the
  // model's own.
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
    return info_.has_ranker() && ranker() == nullptr &&
           (chosen == v1::SCORER_RANKER || chosen == v1::SCORER_UNSPECIFIED);
  }
  // Returns what `auto` stands for. For an outdated model that is the best formula that is known.
  v1::Scorer auto_scorer() const {
    if (!is_outdated()) return info_.ranker().scorer();
    const v1::Scorer best = info_.ranker().best_closed_form();
    return best == v1::SCORER_UNSPECIFIED ? v1::SCORER_PI : best;
  }

  const LearnedModel& learned() const { return learned_; }
  // The model must have ORFP.
  const orfp::Model& orfp() const { return orfp_.value(); }
  const Ranker* ranker() const { return learned_.ranker.get(); }

  // Returns what gives the ranker its profiles for any state of the graph, or null if there is no
  // ranker. All copies of the model share it.
  ProfileTracker* profiles() const { return profiles_.get(); }

 private:
  absl::Status FoldInChanges(const Graph& graph, int threads, const Progress& progress);

  v1::ModelInfo info_;
  LearnedModel learned_;
  std::optional<orfp::Model> orfp_;
  std::shared_ptr<ProfileTracker> profiles_;
  size_t surviving_nodes_ = 0;
  std::shared_ptr<const Graph> graph_;
  std::shared_ptr<const Graph> cleared_for_;  // This is graph_, or a later state of it.
};

// The models that answer for one graph; either may be null.
struct ServedModels {
  bool operator==(const ServedModels&) const = default;

  std::shared_ptr<const LiveModel> for_orfp;
  std::shared_ptr<const LiveModel> for_auto;
};

}  // namespace linkrec

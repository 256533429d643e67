#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/scorers/orfp/model.h"
#include "core/scorers/ranker/ranker.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

// A trained model, with the per-node state that follows the graph: folded-in ORFP features and the
// ranker's profiles. That state is a function of the model and the graph alone, so it is not
// stored. Copies share memory, with CowArray's rule for threads.
class LiveModel {
 public:
  // `ranker` is null unless it was learned and is to be served. Call Follow before use.
  LiveModel(v1::ModelInfo info, orfp::Model orfp, std::shared_ptr<const Ranker> ranker);

  // The stored form: ORFP's bytes, then the ranker's or none, each with its length in front.
  std::string Encode() const;
  static absl::StatusOr<LiveModel> Decode(v1::ModelInfo info, std::string_view bytes);

  // Catches up with a state of the model's graph, at a cost in proportion to what has changed since
  // the last call. After a failure the model must be dropped.
  absl::Status Follow(std::shared_ptr<const Graph> graph, int threads = 0,
                      const Progress& progress = {});
  bool Follows(const Graph& graph) const { return graph_.get() == &graph; }

  // A copy that knows of one node's links in `graph`, an edited copy of the graph that it follows.
  LiveModel WithNode(const Graph& graph, NodeId node) const;

  // The model without what it learned of the graph's deleted nodes, yet to follow it; nothing if it
  // has nothing of them.
  std::optional<LiveModel> WithoutDeletedNodes(const Graph& graph) const;

  const v1::ModelInfo& info() const { return info_; }
  void set_version(uint64_t version) { info_.set_version(version); }
  void set_graph_edits(uint64_t edits) { info_.set_graph_edits(edits); }
  const orfp::Model& orfp() const { return orfp_; }
  const Ranker* ranker() const { return ranker_.get(); }

  // `graph` may be a little older or newer than the one followed.
  FeatureSources SourcesOn(const Graph& graph) const { return {graph, profiles_, orfp_}; }

 private:
  v1::ModelInfo info_;
  orfp::Model orfp_;
  std::shared_ptr<const Ranker> ranker_;
  NodeProfiles profiles_;
  std::shared_ptr<const Graph> graph_;
};

// The models that answer for one graph; either may be null, and often they are the same.
struct ServedModels {
  std::shared_ptr<const LiveModel> for_orfp;
  std::shared_ptr<const LiveModel> for_auto;
};

// A pointer that does not own: the graph must outlive its users.
inline std::shared_ptr<const Graph> Borrowed(const Graph& graph) {
  return {std::shared_ptr<void>(), &graph};
}

}  // namespace linkrec

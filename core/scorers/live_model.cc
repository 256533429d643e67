#include "core/scorers/live_model.h"

#include <algorithm>
#include <vector>

#include "core/base/error.h"
#include "core/scorers/orfp/fold_in.h"

namespace linkrec {
namespace {

// Catching up asks whether it should stop after each slice of this many nodes.
constexpr size_t kSlice = 8192;

}  // namespace

LiveModel::LiveModel(v1::ModelInfo info, LearnedModel learned)
    : info_(std::move(info)),
      learned_(std::move(learned)),
      graph_(std::make_shared<const Graph>()),
      cleared_for_(graph_) {
  if (learned_.orfp == nullptr) return;
  // The model has a copy of the parameters, so the other one can go.
  const auto trained = std::make_shared<const orfp::Model>(*learned_.orfp);
  learned_.orfp = {trained, &trained->parameters()};
  orfp_ = *trained;
}

absl::Status LiveModel::CatchUp(std::shared_ptr<const Graph> graph, int threads,
                                const Progress& progress) {
  const auto was_trained_on = [&](const Graph& state, NodeId node) {
    return state.names().ArrivedBefore(node, learned_.arrivals) && state.IsMember(node) ? 1 : 0;
  };
  graph->ForEachRelabelledNode(*graph_, [&](NodeId node) {
    surviving_nodes_ += was_trained_on(*graph, node) - was_trained_on(*graph_, node);
  });
  for (NodeId node = graph_->node_count(); node < graph->node_count(); ++node)
    surviving_nodes_ += was_trained_on(*graph, node);

  if (orfp_) LINKREC_RETURN_IF_ERROR(FoldInChanges(*graph, threads, progress));
  if (profiles_ != nullptr) {
    profiles_->Of(graph);
  } else if (ranker() != nullptr) {
    profiles_ = std::make_shared<ProfileTracker>(
        NodeProfiles(graph, {ranker()->timed(), ranker()->trust, ranker()->resolution}, threads));
  }
  cleared_for_ = graph_ = std::move(graph);
  return absl::OkStatus();
}

absl::Status LiveModel::FoldInChanges(const Graph& graph, int threads, const Progress& progress) {
  std::vector<NodeId> edited;
  graph.ForEachEditedNode(*graph_, [&](NodeId node) { edited.push_back(node); });
  // Out's nodes ascend, and then In's.
  std::ranges::inplace_merge(edited, std::ranges::is_sorted_until(edited));
  const size_t linked = edited.size();
  graph.ForEachRelabelledNode(*graph_, [&](NodeId node) {
    edited.push_back(node);
    // Fold-in leaves out partners whose follows are private, so that changes their followers too.
    if (graph.HasPrivateFollows(node) != graph_->HasPrivateFollows(node))
      graph.In(node).ForEach([&](NodeId follower) { edited.push_back(follower); });
  });
  // A model that is loaded may know of nodes that have lost all their links, or been deleted.
  if (graph_->node_count() == 0) {
    for (const NodeId node : learned_.orfp->nodes) {
      if (node < graph.node_count() && !graph.HasLinks(node)) edited.push_back(node);
    }
  }
  if (edited.size() > linked) std::ranges::sort(edited);
  edited.erase(std::ranges::unique(edited).begin(), edited.end());
  for (size_t first = 0; first < edited.size(); first += kSlice) {
    LINKREC_RETURN_IF_ERROR(progress.Report(1.0 * first / edited.size()));
    const auto nodes = std::span(edited).subspan(first, std::min(kSlice, edited.size() - first));
    orfp::FoldIn(graph, nodes, orfp_.value(), threads);
  }
  return absl::OkStatus();
}

LiveModel LiveModel::WithNode(const Graph& graph, NodeId node) const {
  LiveModel informed = *this;
  orfp::FoldIn(graph, {&node, 1}, informed.orfp_.value(), 1);
  return informed;
}

LiveModel LiveModel::WithoutReusedNumbers(std::shared_ptr<const Graph> graph) const {
  LiveModel cleared = *this;
  if (orfp_) {
    const uint64_t known_arrivals = cleared_for_->names().arrival_count();
    const orfp::Model::Column unknown = orfp_->TrainedFeatures(kNoNode);
    graph->ForEachRelabelledNode(*cleared_for_, [&](NodeId node) {
      if (!graph->names().ArrivedBefore(node, known_arrivals) && orfp_->Features(node) != unknown)
        cleared.orfp_->SetFeatures(node, unknown);
    });
  }
  cleared.cleared_for_ = std::move(graph);
  return cleared;
}

}  // namespace linkrec

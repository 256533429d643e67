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

LiveModel::LiveModel(v1::ModelInfo info, orfp::Model orfp, std::shared_ptr<const Ranker> ranker)
    : info_(std::move(info)),
      orfp_(std::move(orfp)),
      ranker_(std::move(ranker)),
      profiles_(ranker_ == nullptr ? NodeProfiles(nullptr)
                                   : NodeProfiles(ranker_->clock, ranker_->trust)),
      graph_(std::make_shared<const Graph>()),
      cleared_for_(graph_) {}

absl::Status LiveModel::CatchUp(std::shared_ptr<const Graph> graph, int threads,
                                const Progress& progress) {
  // A ranker that was stored without trust takes that of the first graph that it meets.
  if (ranker_ != nullptr && ranker_->trust == nullptr && graph_->node_count() == 0)
    profiles_ = NodeProfiles(ranker_->clock, Trust::Of(*graph));
  std::vector<NodeId> edited;
  graph->ForEachEditedNode(*graph_, [&](NodeId node) { edited.push_back(node); });
  // Out's nodes ascend, and then In's.
  std::ranges::inplace_merge(edited, std::ranges::is_sorted_until(edited));
  const size_t linked = edited.size();
  profiles_.AppendRevalued(*graph_, *graph, edited);
  graph->ForEachRelabelledNode(*graph_, [&](NodeId node) {
    edited.push_back(node);
    if (orfp_.PlaceOf(*graph_, node) && !orfp_.PlaceOf(*graph, node)) --surviving_nodes_;
    // Fold-in leaves out hidden partners, so hiding a node changes its followers too.
    if (graph->IsHidden(node) != graph_->IsHidden(node))
      graph->In(node).ForEach([&](NodeId follower) { edited.push_back(follower); });
  });
  // A model that is loaded may know of nodes that have lost all their links, or been deleted.
  if (graph_->node_count() == 0) {
    for (const NodeId node : orfp_.parameters().nodes) {
      if (orfp_.PlaceOf(*graph, node)) ++surviving_nodes_;
      if (node < graph->node_count() && !graph->HasLinks(node)) edited.push_back(node);
    }
  }
  if (edited.size() > linked) std::ranges::sort(edited);
  edited.erase(std::ranges::unique(edited).begin(), edited.end());
  for (size_t first = 0; first < edited.size(); first += kSlice) {
    LINKREC_RETURN_IF_ERROR(progress.Report(1.0 * first / edited.size()));
    const auto nodes = std::span(edited).subspan(first, std::min(kSlice, edited.size() - first));
    orfp::FoldIn(*graph, nodes, orfp_, threads);
    if (ranker_ != nullptr) profiles_.Update(*graph, nodes, threads);
  }
  profiles_.Finish(*graph);
  cleared_for_ = graph_ = std::move(graph);
  return absl::OkStatus();
}

LiveModel LiveModel::WithNode(const Graph& graph, NodeId node) const {
  LiveModel informed = *this;
  orfp::FoldIn(graph, {&node, 1}, informed.orfp_, 1);
  if (ranker_ != nullptr) informed.profiles_.Update(graph, {&node, 1}, 1);
  return informed;
}

LiveModel LiveModel::WithoutReusedNumbers(std::shared_ptr<const Graph> graph) const {
  const uint64_t known_arrivals = cleared_for_->names().arrival_count();
  std::vector<NodeId> reused;
  graph->ForEachRelabelledNode(*cleared_for_, [&](NodeId node) {
    if (!graph->names().ArrivedBefore(node, known_arrivals)) reused.push_back(node);
  });
  LiveModel cleared = *this;
  const orfp::Model::Column unknown = orfp_.TrainedFeatures(kNoNode);
  for (const NodeId node : reused) {
    if (orfp_.Features(node) != unknown) cleared.orfp_.SetFeatures(node, unknown);
  }
  cleared.profiles_.Clear(reused);
  cleared.cleared_for_ = std::move(graph);
  return cleared;
}

}  // namespace linkrec

#include "core/scorers/live_model.h"

#include <algorithm>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/scorers/orfp/fold_in.h"
#include "core/scorers/orfp/model_codec.h"

namespace linkrec {
namespace {

// Nodes between two looks at whether to stop.
constexpr size_t kSlice = 8192;

}  // namespace

LiveModel::LiveModel(v1::ModelInfo info, orfp::Model orfp, std::shared_ptr<const Ranker> ranker)
    : info_(std::move(info)),
      orfp_(std::move(orfp)),
      ranker_(std::move(ranker)),
      profiles_(ranker_ == nullptr ? NodeProfiles(nullptr)
                                   : NodeProfiles(ranker_->clock, ranker_->trust)),
      graph_(std::make_shared<const Graph>()) {}

std::string LiveModel::Encode() const {
  std::string bytes;
  PutString(bytes, orfp::Encode(orfp_.parameters()));
  PutString(bytes, ranker_ == nullptr ? "" : ranker_->Encode());
  return bytes;
}

absl::StatusOr<LiveModel> LiveModel::Decode(v1::ModelInfo info, std::string_view bytes) {
  ByteReader reader(bytes);
  std::optional<orfp::Parameters> parameters = orfp::Decode(reader.String());
  std::optional<Ranker> ranker = Ranker::Decode(reader.String());
  if (!parameters || !reader.complete() ||
      ranker.has_value() != (info.ranker().scorer() == v1::SCORER_RANKER)) {
    return absl::DataLossError(fmt::format("model {} is damaged", info.version()));
  }
  return LiveModel(std::move(info), orfp::Model(*std::move(parameters)),
                   ranker ? std::make_shared<const Ranker>(*std::move(ranker)) : nullptr);
}

absl::Status LiveModel::Follow(std::shared_ptr<const Graph> graph, int threads,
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
  // Fold-in leaves out hidden partners, so hiding a node changes its followers too.
  graph->ForEachRelabelledNode(*graph_, [&](NodeId node) {
    if (graph->IsHidden(node) != graph_->IsHidden(node))
      graph->In(node).ForEach([&](NodeId follower) { edited.push_back(follower); });
  });
  if (edited.size() > linked) std::ranges::sort(edited);
  edited.erase(std::ranges::unique(edited).begin(), edited.end());
  for (size_t first = 0; first < edited.size(); first += kSlice) {
    LINKREC_RETURN_IF_ERROR(progress.Report(1.0 * first / edited.size()));
    const auto nodes = std::span(edited).subspan(first, std::min(kSlice, edited.size() - first));
    orfp::FoldIn(*graph, nodes, orfp_, threads);
    if (ranker_ != nullptr) profiles_.Update(*graph, nodes, threads);
  }
  profiles_.Finish(*graph);
  graph_ = std::move(graph);
  return absl::OkStatus();
}

LiveModel LiveModel::WithNode(const Graph& graph, NodeId node) const {
  LiveModel informed = *this;
  orfp::FoldIn(graph, {&node, 1}, informed.orfp_, 1);
  if (ranker_ != nullptr) informed.profiles_.Update(graph, {&node, 1}, 1);
  return informed;
}

std::optional<LiveModel> LiveModel::WithoutDeletedNodes(const Graph& graph) const {
  const std::vector<orfp::LinkDigest>& digests = orfp_.parameters().digests;
  std::optional<orfp::Parameters> rest;
  for (NodeId node = 0; node < digests.size(); ++node) {
    if (!graph.Name(node).empty() || digests[node] == orfp::LinkDigest::Erased()) continue;
    if (!rest) rest = orfp_.parameters();
    rest->positions.col(node).setZero();
    rest->digests[node] = orfp::LinkDigest::Erased();
  }
  if (!rest) return std::nullopt;
  std::shared_ptr<const Ranker> ranker = ranker_;
  if (ranker != nullptr && ranker->trust != nullptr) {
    auto trust = std::make_shared<Trust>(*ranker->trust);
    for (NodeId node = 0; node < trust->codes.size(); ++node) {
      if (graph.Name(node).empty()) trust->codes[node] = 0;
    }
    ranker =
        std::make_shared<const Ranker>(Ranker{ranker->network, ranker->clock, std::move(trust)});
  }
  return LiveModel(info_, orfp::Model(*std::move(rest)), std::move(ranker));
}

}  // namespace linkrec

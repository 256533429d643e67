// The handler that streams ORFP's positions.

#include "core/recommend/orfp_vectors.h"
#include "server/handlers/model_handlers.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

// This keeps a message below 4 MiB with the largest model and the longest ids.
constexpr int kNodesPerMessage = 1000;

absl::StatusOr<Answerer> OrfpOf(const Engine& engine, View view, uint64_t version) {
  if (version != 0) {
    LINKREC_ASSIGN_OR_RETURN(view, engine.WithModel(view, version));
  }
  if (view.models.for_orfp != nullptr) return Answerer::Choose(view, Scorer::kOrfp);
  if (version != 0) {
    return Error(Reason::kModelNotFound, "version: model {} is no ORFP model, and has no positions",
                 version);
  }
  return Error(Reason::kModelNotFound,
               "the graph has no ORFP model yet, or has lost nearly all that its model was trained "
               "on; train one with `linkrec train orfp` or ModelService.Train");
}

void SetVectors(const OrfpVectors& vectors, v1::NodePosition& message) {
  message.mutable_position()->Add(vectors.position.begin(), vectors.position.end());
  message.mutable_source_vector()->Add(vectors.source.begin(), vectors.source.end());
  message.mutable_target_vector()->Add(vectors.target.begin(), vectors.target.end());
}

}  // namespace

absl::Status ModelHandlers::ExportPositions(const v1::ExportPositionsRequest& request,
                                            Send<v1::ExportPositionsResponse> send) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, OrfpOf(engine_, view, request.version()));
  const Graph& graph = *view.graph;
  v1::ExportPositionsResponse message;
  message.set_revision(view.revision);
  message.set_model_version(answerer.model->info().version());
  message.set_total_nodes(graph.member_count());
  message.set_beta(answerer.model->orfp().parameters().sampled_share);
  SetVectors(OrfpVectorsOf(view, answerer, kNoNode), *message.mutable_unknown());
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (!graph.IsMember(node)) continue;
    if (message.nodes_size() == kNodesPerMessage) {
      if (!send(message)) return absl::CancelledError();
      message.clear_nodes();
    }
    v1::NodePosition& row = *message.add_nodes();
    row.mutable_node()->assign(graph.Name(node));
    SetVectors(OrfpVectorsOf(view, answerer, node), row);
  }
  return send(message) ? absl::OkStatus() : absl::CancelledError();
}

}  // namespace linkrec

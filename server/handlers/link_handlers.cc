#include "server/handlers/link_handlers.h"

#include "core/base/bytes.h"
#include "core/base/text.h"
#include "core/scorers/formulas/formulas.h"
#include "server/handlers/attribute_messages.h"
#include "server/handlers/edit_messages.h"
#include "server/handlers/page_token.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

absl::StatusOr<NodeId> KnownNode(const Graph& graph, const std::string& id) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", id));
  const NodeId node = graph.FindMember(id);
  if (node != kNoNode) return node;
  return Error(Reason::kNodeNotFound, "node: the graph has no node {}", Quoted(id));
}

}  // namespace

absl::Status LinkHandlers::WriteLinks(const v1::WriteLinksRequest& request,
                                      v1::WriteLinksResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckBatch("mutations", request.mutations_size()));
  const Time now = Now();
  Batch batch;
  LINKREC_RETURN_IF_ERROR(TakeEach("mutations", request.mutations(), [&](const auto& mutation) {
    return AddMutation(mutation, now, batch);
  }));
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(EditLinksCommand(graph, std::move(batch)), RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_created_graph(engine_.WasCreatedAt(graph, result.revision));
  response.set_added(result.counts.added);
  response.set_removed(result.counts.removed);
  response.set_unchanged(result.counts.unchanged);
  response.set_with_erased_ids(result.counts.skipped);
  return absl::OkStatus();
}

absl::Status LinkHandlers::GetNode(const v1::GetNodeRequest& request,
                                   v1::GetNodeResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const NodeId node, KnownNode(*view.graph, request.node()));
  response.set_out_degree(view.graph->OutDegree(node));
  response.set_in_degree(view.graph->InDegree(node));
  response.set_popularity(Popularity(view.public_graph->InDegree(node)));
  for (const AttributeValues& values : view.graph->attributes().Of(node))
    *response.add_attributes() = MessageOf(values);
  response.set_revision(view.revision);
  return absl::OkStatus();
}

absl::Status LinkHandlers::ListLinks(const v1::ListLinksRequest& request,
                                     v1::ListLinksResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const int page_size, PageSize(request.page_size()));
  if (!v1::Direction_IsValid(request.direction())) {
    return Error(Reason::kInvalidField, "direction: is unknown");
  }
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  LINKREC_ASSIGN_OR_RETURN(const NodeId node, KnownNode(graph, request.node()));
  const bool incoming = request.direction() == v1::DIRECTION_IN;
  const std::string listing = fmt::format("links {} {}", incoming, graph.names().Arrival(node));
  LINKREC_ASSIGN_OR_RETURN(const std::string position,
                           ReadPageToken(view.key, listing, request.page_token()));

  const auto add_to_page = [&](NodeId other, Time time) {
    if (response.links_size() == page_size) {
      std::string next;
      PutVarint(next, other);
      response.set_next_page_token(MakePageToken(view.key, listing, next));
      return false;
    }
    if (incoming) {
      SetLink(graph, other, node, *graph.Out(other).Find(node), *response.add_links());
    } else {
      SetLink(graph, node, other, time, *response.add_links());
    }
    return true;
  };
  (incoming ? graph.In(node) : graph.Out(node))
      .ForEachFrom(ByteReader(position).Varint(), add_to_page);
  response.set_revision(view.revision);
  return absl::OkStatus();
}

}  // namespace linkrec

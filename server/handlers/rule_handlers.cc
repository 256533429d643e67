#include "server/handlers/rule_handlers.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/engine/id_hash.h"
#include "server/handlers/call.h"
#include "server/handlers/edit_messages.h"
#include "server/handlers/rule_listing.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

uint32_t CountStillHidden(const Graph& graph, const std::vector<RuleEdit>& edits) {
  return std::ranges::count_if(edits, [&](const RuleEdit& edit) {
    if (edit.kind != RuleKind::kHidden || !edit.undo) return false;
    const NodeId node = graph.Find(edit.node);
    return node != kNoNode && graph.IsHidden(node);
  });
}

// Changes that were skipped for an erased id are counted apart, and not here.
void NoteUnknownNodes(const CatalogEntry& entry, const v1::WriteRulesRequest& request,
                      v1::WriteRulesResponse& response) {
  constexpr int kMostNamed = 10;
  const Time now = Now();
  auto& named = *response.mutable_unknown_nodes();
  for (const v1::RuleChange& change : request.changes()) {
    if (IsErased(entry, change.rule().node(), now) || IsErased(entry, change.rule().other(), now))
      continue;
    bool names_one = false;
    for (const std::string* id : {&change.rule().node(), &change.rule().other()}) {
      if (id->empty() || entry.graph->FindMember(*id) != kNoNode) continue;
      names_one = true;
      if (named.size() < kMostNamed && std::ranges::count(named, *id) == 0) *named.Add() = *id;
    }
    if (names_one) response.set_with_unknown_nodes(response.with_unknown_nodes() + 1);
  }
}

}  // namespace

absl::Status RuleHandlers::WriteRules(const v1::WriteRulesRequest& request,
                                      v1::WriteRulesResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckBatch("changes", request.changes_size()));
  std::vector<RuleEdit> edits;
  LINKREC_RETURN_IF_ERROR(TakeEach("changes", request.changes(), [&](const auto& change) {
    return AddEdit(change.rule(), change.undo(), edits);
  }));
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(EditRulesCommand(graph, edits), RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_changed(result.counts.added);
  response.set_with_erased_ids(result.counts.skipped);
  const std::shared_ptr<const Catalog> catalog = engine_.catalog();
  if (const auto found = catalog->graphs.find(graph); found != catalog->graphs.end()) {
    NoteUnknownNodes(found->second, request, response);
    response.set_still_hidden(CountStillHidden(*found->second.graph, edits));
  }
  return absl::OkStatus();
}

absl::Status RuleHandlers::ListRules(const v1::ListRulesRequest& request,
                                     v1::ListRulesResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const RuleKind kind, KindOf("kind", request.kind()));
  LINKREC_ASSIGN_OR_RETURN(const int page_size, PageSize(request.page_size()));
  if (!request.node().empty()) LINKREC_RETURN_IF_ERROR(CheckId("node", request.node()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  response.set_revision(view.revision);
  return ListRulePage(view, kind, page_size, request, response);
}

absl::Status RuleHandlers::DeleteNodes(const v1::DeleteNodesRequest& request,
                                       v1::DeleteNodesResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckBatch("nodes", request.nodes_size()));
  LINKREC_RETURN_IF_ERROR(CheckIds("nodes", request.nodes(), kMaxBatchSize));
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(DeleteNodesCommand(graph, {request.nodes().begin(), request.nodes().end()}),
                    RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_deleted(result.counts.removed);
  return request.wait() ? engine_.EraseNow(graph) : absl::OkStatus();
}

absl::Status RuleHandlers::FreeIds(const v1::FreeIdsRequest& request,
                                   v1::FreeIdsResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckBatch("ids", request.ids_size()));
  LINKREC_RETURN_IF_ERROR(CheckIds("ids", request.ids(), kMaxBatchSize));
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(FreeIdsCommand(graph, {request.ids().begin(), request.ids().end()}),
                    RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_freed(result.counts.removed);
  return absl::OkStatus();
}

absl::Status RuleHandlers::MergeNodes(const v1::MergeNodesRequest& request,
                                      v1::MergeNodesResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(CheckId("old_node", request.old_node()));
  LINKREC_RETURN_IF_ERROR(CheckId("new_node", request.new_node()));
  if (request.old_node() == request.new_node()) {
    return Error(Reason::kSelfLink, "new_node: {} cannot be merged into itself",
                 Quoted(request.new_node()));
  }
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(MergeNodesCommand(graph, request.old_node(), request.new_node()),
                    RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_merged(result.counts.removed > 0);
  response.set_moved_links(result.counts.added);
  return absl::OkStatus();
}

}  // namespace linkrec

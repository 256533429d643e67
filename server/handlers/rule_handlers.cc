#include "server/handlers/rule_handlers.h"

#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/engine/id_hash.h"
#include "server/handlers/call.h"
#include "server/handlers/page_token.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

absl::StatusOr<RuleKind> KindOf(std::string_view field, v1::RuleKind kind) {
  switch (kind) {
    case v1::RULE_KIND_DISMISSED:
      return RuleKind::kDismissed;
    case v1::RULE_KIND_BLOCKED:
      return RuleKind::kBlocked;
    case v1::RULE_KIND_UNFOLLOWED:
      return RuleKind::kUnfollowed;
    case v1::RULE_KIND_HIDDEN:
      return RuleKind::kHidden;
    case v1::RULE_KIND_UNSPECIFIED:
    case v1::RuleKind_INT_MIN_SENTINEL_DO_NOT_USE_:
    case v1::RuleKind_INT_MAX_SENTINEL_DO_NOT_USE_:
      break;
  }
  return Error(Reason::kInvalidField, "{}: is missing or unknown", field);
}

absl::Status AddEdit(const v1::RuleChange& change, std::vector<RuleEdit>& edits) {
  const v1::Rule& rule = change.rule();
  LINKREC_ASSIGN_OR_RETURN(const RuleKind kind, KindOf("rule.kind", rule.kind()));
  LINKREC_RETURN_IF_ERROR(CheckId("rule.node", rule.node()));
  if (kind != RuleKind::kHidden) {
    LINKREC_RETURN_IF_ERROR(CheckId("rule.other", rule.other()));
  } else if (!rule.other().empty()) {
    return Error(Reason::kInvalidField, "rule.other: hiding is about one node alone");
  }
  if (rule.node() == rule.other()) {
    return Error(Reason::kSelfLink, "rule.other: {} needs no rule about itself",
                 Quoted(rule.node()));
  }
  if (rule.has_until() && kind != RuleKind::kDismissed) {
    return Error(Reason::kInvalidField, "rule.until: only a dismissal can end by itself");
  }
  LINKREC_RETURN_IF_ERROR(CheckTime("rule.until", rule.until()));
  edits.push_back(
      {kind, rule.node(), rule.other(), rule.has_until() ? rule.until() : kNoTime, change.undo()});
  return absl::OkStatus();
}

// Visits a node's rules of one kind, from the one about `first` on, while `visit` returns true.
// Returns whether it reached the end. A hidden node's rule is about itself.
bool ForEachRule(const Graph& graph, RuleKind kind, NodeId node, NodeId first, bool from_both_ends,
                 absl::FunctionRef<bool(NodeId, Time)> visit) {
  if (kind == RuleKind::kHidden) return !graph.IsHidden(node) || visit(node, kNoTime);
  // Such a rule is stored at the end with the lower number, so the two lists follow each other in
  // order.
  if (from_both_ends && !graph.rules(kind).To(node).ForEachFrom(first, visit)) return false;
  return graph.rules(kind).From(node).ForEachFrom(first, visit);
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
  for (int i = 0; i < request.changes_size(); ++i) {
    LINKREC_RETURN_IF_ERROR(InElement("changes", i, AddEdit(request.changes(i), edits)));
  }
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(EditRulesCommand(graph, edits), RetryKeyOf(request)));
  response.set_revision(result.revision);
  response.set_changed(result.counts.added);
  response.set_with_erased_ids(result.counts.skipped);
  const std::shared_ptr<const Catalog> catalog = engine_.catalog();
  if (const auto found = catalog->graphs.find(graph); found != catalog->graphs.end())
    NoteUnknownNodes(found->second, request, response);
  return absl::OkStatus();
}

absl::Status RuleHandlers::ListRules(const v1::ListRulesRequest& request,
                                     v1::ListRulesResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const RuleKind kind, KindOf("kind", request.kind()));
  LINKREC_ASSIGN_OR_RETURN(const int page_size, PageSize(request.page_size()));
  const bool everyone = request.node().empty();
  if (!everyone) LINKREC_RETURN_IF_ERROR(CheckId("node", request.node()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  response.set_revision(view.revision);

  const std::string listing =
      fmt::format("rules {} {}", v1::RuleKind_Name(request.kind()), request.node());
  LINKREC_ASSIGN_OR_RETURN(const std::string position,
                           ReadPageToken(view.key, listing, request.page_token()));
  ByteReader reader(position);
  NodeId node = reader.Varint();
  NodeId first = reader.Varint();
  if (!everyone) node = graph.Find(request.node());

  const Time now = Now();
  const auto add_to_page = [&](NodeId other, Time until) {
    if (HasEnded(until, now)) return true;
    if (response.rules_size() == page_size) {
      std::string next;
      PutVarint(next, node);
      PutVarint(next, other);
      response.set_next_page_token(MakePageToken(view.key, listing, next));
      return false;
    }
    v1::Rule& rule = *response.add_rules();
    rule.set_kind(request.kind());
    rule.mutable_node()->assign(graph.Name(node));
    if (other != node) rule.mutable_other()->assign(graph.Name(other));
    if (until != kNoTime) rule.set_until(until);
    return true;
  };
  const bool from_both_ends = !everyone && kind == RuleKind::kUnfollowed && graph.undirected();
  for (; node < graph.node_count(); ++node, first = 0) {
    if (!ForEachRule(graph, kind, node, first, from_both_ends, add_to_page) || !everyone) break;
  }
  return absl::OkStatus();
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

}  // namespace linkrec

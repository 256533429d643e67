#include "server/handlers/admin_handlers.h"

#include "core/base/limits.h"
#include "core/base/random.h"
#include "core/base/version.h"
#include "core/engine/draft.h"
#include "core/evaluation/description.h"
#include "server/handlers/import_buffer.h"
#include "server/handlers/validation.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

void SetInfo(const std::string& name, const Graph& graph, v1::GraphInfo& info) {
  info.set_name(name);
  info.set_undirected(graph.undirected());
  info.set_nodes(graph.member_count());
  info.set_edges(graph.link_count());
}

}  // namespace

absl::Status AdminHandlers::CreateGraph(const v1::CreateGraphRequest& request,
                                        v1::CreateGraphResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_ASSIGN_OR_RETURN(
      const WriteResult result,
      engine_.Write(CreateGraphCommand(graph, request.undirected()), RetryKeyOf(request)));
  spdlog::info("created graph {}", graph);
  response.set_revision(result.revision);
  return absl::OkStatus();
}

absl::Status AdminHandlers::ListGraphs(const v1::ListGraphsRequest& /*request*/,
                                       v1::ListGraphsResponse& response) const {
  const std::shared_ptr<const Catalog> catalog = engine_.catalog();
  for (const auto& [name, entry] : catalog->graphs) {
    SetInfo(name, *entry.graph, *response.add_graphs());
  }
  response.set_revision(catalog->revision);
  return absl::OkStatus();
}

absl::Status AdminHandlers::DeleteGraph(const v1::DeleteGraphRequest& request,
                                        v1::DeleteGraphResponse& response) {
  if (request.graph().empty()) {
    return Error(Reason::kInvalidGraphName, "graph: the graph to delete must be named");
  }
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(DeleteGraphCommand(graph), RetryKeyOf(request)));
  spdlog::info("deleted graph {}", graph);
  response.set_revision(result.revision);
  return absl::OkStatus();
}

absl::Status AdminHandlers::GetStats(const v1::GetStatsRequest& request,
                                     v1::GetStatsResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  SetInfo(*GraphName(request.graph()), *view.graph, *response.mutable_graph());
  response.set_revision(view.revision);
  response.set_server_version(Version());
  if (const auto& model = view.models.for_orfp) *response.mutable_orfp_model() = model->info();
  if (const auto& model = view.models.for_auto) {
    *response.mutable_auto_model() = model->info();
    v1::RankerReport& ranker = *response.mutable_auto_model()->mutable_ranker();
    ranker.set_scorer(model->auto_scorer());
    if (model->is_outdated()) ranker.clear_forecast();
  }
  response.set_edits(view.graph->edit_count());
  response.set_rolled_back(IsRolledBack(engine_.keeper().shelf().Get(view.key)->index));
  response.set_training(engine_.keeper().IsTraining(response.graph().name()));
  const PendingErasures erasures = engine_.pending_erasures();
  if (const auto pending = erasures.find(view.key); pending != erasures.end()) {
    response.set_pending_erasures(pending->second.nodes);
    response.set_pending_since(pending->second.since);
  }
  const std::shared_ptr<const Catalog> catalog = engine_.catalog();
  if (const CatalogEntry* entry = SameGraph(*catalog, response.graph().name(), view.key))
    response.set_erased_ids(entry->erased_ids->size());
  return absl::OkStatus();
}

absl::Status AdminHandlers::DescribeGraph(const v1::DescribeGraphRequest& request,
                                          v1::DescribeGraphResponse& response,
                                          Abandoned abandoned) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  SetInfo(*GraphName(request.graph()), graph, *response.mutable_graph());
  response.set_revision(view.revision);
  const Description description = Describe(graph, kUsuallyChecked, Until(abandoned));
  if (abandoned()) return absl::CancelledError();
  if (const double members = graph.member_count(); members > 1) {
    response.set_density(graph.link_count() * (graph.undirected() ? 2 : 1) /
                         (members * (members - 1)));
  }
  if (graph.link_count() > 0) {
    response.set_reciprocity(1.0 * description.reciprocated / graph.link_count());
  }
  for (const uint64_t count : description.out_degrees) response.add_out_degree_histogram(count);
  for (const uint64_t count : description.in_degrees) response.add_in_degree_histogram(count);
  for (const Transitivity& type : description.transitivity) {
    auto& out = *response.add_transitivity();
    out.mutable_links()->assign(type.links);
    out.set_triples(type.triples);
    out.set_checked(type.checked);
    if (type.checked > 0) out.set_rate(1.0 * type.closed / type.checked);
  }
  return absl::OkStatus();
}

absl::Status AdminHandlers::SampleNodes(const v1::SampleNodesRequest& request,
                                        v1::SampleNodesResponse& response) const {
  LINKREC_RETURN_IF_ERROR(CheckAtMost("count", request.count(), kMaxBatchSize));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  Random random{view.revision};
  const size_t wanted = graph.link_count() == 0 ? 0 : request.count();
  for (size_t draw = 0, found = 0; found < wanted && draw < 100 * wanted; ++draw) {
    const NodeId node = random.Below(graph.node_count());
    if (graph.OutDegree(node) == 0) continue;
    response.add_nodes()->assign(graph.Name(node));
    ++found;
  }
  return absl::OkStatus();
}

absl::Status AdminHandlers::ImportLinks(Receive<v1::ImportLinksRequest> receive,
                                        v1::ImportLinksResponse& response) {
  std::string graph;
  bool undirected = false;
  ImportBuffer buffer;
  const auto take = [&](const v1::ImportLinksRequest& message) -> absl::Status {
    if (graph.empty()) {
      LINKREC_ASSIGN_OR_RETURN(graph, GraphName(message.graph()));
      undirected = message.undirected();
      // The write checks this too, but by then the whole file would have been sent.
      LINKREC_RETURN_IF_ERROR(CheckDirection(*engine_.catalog(), graph, undirected));
    } else if (!message.graph().empty() && message.graph() != graph) {
      return Error(Reason::kInvalidField, "graph: differs from the first message's");
    }
    return buffer.Add(message.links());
  };
  LINKREC_RETURN_IF_ERROR(ReceiveUntilCommit(receive, take));

  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(EditLinksCommand(graph, buffer.Take(), undirected)));
  spdlog::info("imported {} links into graph {}", result.counts.added, graph);
  response.set_revision(result.revision);
  response.set_created_graph(engine_.WasCreatedAt(graph, result.revision));
  response.set_added(result.counts.added);
  response.set_self_links(buffer.self_links());
  response.set_repeated(result.counts.unchanged);
  response.set_with_erased_ids(result.counts.skipped);
  return absl::OkStatus();
}

absl::Status AdminHandlers::ExportLinks(const v1::ExportLinksRequest& request,
                                        Send<v1::ExportLinksResponse> send) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  v1::ExportLinksResponse message;
  message.set_revision(view.revision);
  message.set_total_links(view.graph->link_count());
  message.set_undirected(view.graph->undirected());
  const bool finished = view.graph->ForEachLink([&](NodeId source, NodeId target, Time time) {
    if (message.links_size() == kMaxPageSize) {
      if (!send(message)) return false;
      message.clear_links();
    }
    SetLink(*view.graph, source, target, time, *message.add_links());
    return true;
  });
  return finished && send(message) ? absl::OkStatus() : absl::CancelledError();
}

}  // namespace linkrec

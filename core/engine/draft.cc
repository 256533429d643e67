#include "core/engine/draft.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {

absl::Status CheckDirection(const Catalog& catalog, std::string_view name, bool undirected) {
  const auto found = catalog.graphs.find(name);
  if (found == catalog.graphs.end() || found->second.graph->undirected() == undirected) {
    return absl::OkStatus();
  }
  return Error(Reason::kDirectionMismatch, "undirected: graph {} is {}, and these links are {}",
               Quoted(name), undirected ? "directed" : "undirected",
               undirected ? "undirected" : "directed");
}

absl::StatusOr<WriteResult> Draft::Apply(Command command) {
  const auto perform = [&](auto& action) { return Do(command.graph, std::move(action)); };
  LINKREC_ASSIGN_OR_RETURN(const EditCounts counts, std::visit(perform, command.action));
  return WriteResult{++catalog_.revision, counts};
}

absl::StatusOr<EditCounts> Draft::Do(const std::string& name, CreateGraph action) {
  if (catalog_.graphs.contains(name)) {
    return Error(Reason::kGraphExists, "graph: there is already a graph called {}", Quoted(name));
  }
  if (catalog_.graphs.size() >= kMaxGraphs) {
    return Error(Reason::kStoreFull, "graph: a store holds at most {} graphs", kMaxGraphs);
  }
  catalog_.graphs[name] = {catalog_.revision + 1, std::make_shared<Graph>(action.undirected)};
  return EditCounts{};
}

absl::StatusOr<EditCounts> Draft::Do(const std::string& name, DeleteGraph /*action*/) {
  if (catalog_.graphs.erase(name) == 0) return GraphNotFound(name);
  return EditCounts{};
}

absl::StatusOr<EditCounts> Draft::Do(const std::string& name, EditLinks action) {
  if (action.undirected)
    LINKREC_RETURN_IF_ERROR(CheckDirection(catalog_, name, *action.undirected));
  if (!catalog_.graphs.contains(name)) {
    if (!action.undirected && std::ranges::all_of(action.batch.edits, &LinkEdit::removes)) {
      return GraphNotFound(name);
    }
    LINKREC_RETURN_IF_ERROR(Do(name, CreateGraph{action.undirected.value_or(false)}).status());
  }
  static_assert(2 * kMaxImportRows <= kMaxNodes, "a graph created above cannot be refused here");
  LINKREC_ASSIGN_OR_RETURN(Graph* const graph, Editable(name, action.batch.names.size()));
  const EditCounts counts = graph->Apply(std::move(action.batch));
  if (action.undirected && counts.added > 0)
    catalog_.graphs[name].edits_at_import = graph->edit_count();
  return counts;
}

absl::StatusOr<EditCounts> Draft::Do(const std::string& name, const EditRules& action) {
  LINKREC_ASSIGN_OR_RETURN(Graph* const graph, Editable(name, 2 * action.edits.size()));
  return graph->Apply(action.edits);
}

absl::StatusOr<EditCounts> Draft::Do(const std::string& name, const DeleteNodes& action) {
  LINKREC_ASSIGN_OR_RETURN(Graph* const graph, Editable(name, 0));
  return graph->DeleteNodes(action.names);
}

absl::StatusOr<Graph*> Draft::Editable(const std::string& name, size_t new_names) {
  const auto found = catalog_.graphs.find(name);
  if (found == catalog_.graphs.end()) return GraphNotFound(name);
  CatalogEntry& entry = found->second;
  if (entry.graph->node_count() + new_names > kMaxNodes) {
    return Error(Reason::kStoreFull, "graph: a graph holds at most {} nodes", kMaxNodes);
  }
  std::shared_ptr<Graph>& copy = copies_[entry.key];
  if (copy == nullptr) entry.graph = copy = std::make_shared<Graph>(*entry.graph);
  return copy.get();
}

}  // namespace linkrec

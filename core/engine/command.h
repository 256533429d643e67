// The writes that a store accepts. A command holds everything that decides its effect.

#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/graph/batch.h"
#include "core/graph/receipts.h"
#include "core/graph/types.h"

namespace linkrec {

struct CreateGraph {
  bool undirected = false;
};

struct DeleteGraph {};

struct EditLinks {
  Batch batch;
  // Set by an import: the graph must be of this kind, and is created so if it is new. If not, any
  // kind will do, and a batch with an add creates a directed graph.
  std::optional<bool> undirected;
};

struct EditRules {
  std::vector<RuleEdit> edits;
};

struct DeleteNodes {
  std::vector<std::string> names;
};

struct Command {
  std::string graph;
  std::variant<CreateGraph, DeleteGraph, EditLinks, EditRules, DeleteNodes> action;
  // If not empty, replicas apply only the first of the commands that have it within two minutes.
  std::string retry_key;
};

}  // namespace linkrec

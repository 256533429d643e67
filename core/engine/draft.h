#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/command.h"
#include "core/graph/catalog.h"

namespace linkrec {

// The catalog that follows `base`, built one command at a time and invisible to readers. It depends
// on nothing but the base and the commands. The base must stay alive while commands are applied.
class Draft {
 public:
  explicit Draft(Catalog base) : catalog_(std::move(base)) {}

  // Takes the next revision, or fails and changes nothing.
  absl::StatusOr<WriteResult> Apply(Command command);

  const Catalog& catalog() const { return catalog_; }

 private:
  absl::StatusOr<EditCounts> Do(const std::string& name, CreateGraph action);
  absl::StatusOr<EditCounts> Do(const std::string& name, DeleteGraph action);
  absl::StatusOr<EditCounts> Do(const std::string& name, EditLinks action);
  absl::StatusOr<EditCounts> Do(const std::string& name, const EditRules& action);
  absl::StatusOr<EditCounts> Do(const std::string& name, const DeleteNodes& action);

  // Fails unless the graph exists and has room for that many more names.
  absl::StatusOr<Graph*> Editable(const std::string& name, size_t new_names);

  Catalog catalog_;
  std::map<GraphKey, std::shared_ptr<Graph>> copies_;  // the graphs that are this draft's own
};

// Fails if the catalog has a graph of that name and the other kind.
absl::Status CheckDirection(const Catalog& catalog, std::string_view name, bool undirected);

}  // namespace linkrec

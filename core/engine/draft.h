#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/command.h"
#include "core/engine/receipt_index.h"
#include "core/graph/catalog.h"

namespace linkrec {

// The catalog that comes after `base`. It is built one command at a time, is invisible to readers,
// and depends on nothing but the base and the commands.
class Draft {
 public:
  // The base must stay alive while commands are applied. `receipts` is the index of the base's
  // receipts, and becomes that of the draft's.
  Draft(Catalog base, ReceiptIndex& receipts) : catalog_(std::move(base)), receipts_(receipts) {}

  // Takes the next revision, or fails and changes nothing. A command that has a receipt already
  // changes nothing either, and gets its first answer again.
  absl::StatusOr<WriteResult> Apply(Command command);

  const Catalog& catalog() const { return catalog_; }

  // The rest is for the functions that apply each kind of command.

  // Applies a command or a step of one within the next revision. The journal takes note of what it
  // writes if `is_news`, which a difference from a snapshot is not.
  absl::StatusOr<EditCounts> ApplyStep(const internal::Command& command, Batch links,
                                       bool is_news = true);
  // Takes back all that `edit` has done if it fails.
  absl::StatusOr<EditCounts> AllOrNothing(absl::FunctionRef<absl::StatusOr<EditCounts>()> edit);

  Catalog& mutable_catalog() { return catalog_; }
  ReceiptIndex& receipt_index() { return receipts_; }
  // Fails unless the command's graph exists and has room for that many more names.
  absl::StatusOr<CatalogEntry*> EntryFor(const internal::Command& command, size_t new_names = 0);
  // These return the draft's own copy of a part of one of its entries.
  Graph& EditableGraph(CatalogEntry& entry);
  ErasedIds& EditableErasedIds(CatalogEntry& entry);
  Feedback& EditableFeedback(CatalogEntry& entry);
  Journal& EditableJournal(CatalogEntry& entry);

 private:
  // The parts that the draft has copied, and may edit in place.
  struct OwnParts {
    std::shared_ptr<Graph> graph;
    std::shared_ptr<ErasedIds> erased_ids;
    std::shared_ptr<Feedback> feedback;
    std::shared_ptr<Journal> journal;
  };

  Catalog catalog_;
  ReceiptIndex& receipts_;
  std::map<GraphKey, OwnParts> own_;
};

// Fails if the catalog has a graph of that name and the other kind.
absl::Status CheckDirection(const Catalog& catalog, std::string_view name, bool undirected);

}  // namespace linkrec

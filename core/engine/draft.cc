#include "core/engine/draft.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/engine/attribute_commands.h"
#include "core/engine/feedback_commands.h"
#include "core/engine/id_hash.h"
#include "core/engine/joint_command.h"
#include "core/engine/journal_entries.h"

namespace linkrec {
namespace {

constexpr Time kErasedIdSeconds = kErasedIdDays * kSecondsADay;

template <typename Part>
Part& OwnCopy(std::shared_ptr<const Part>& in_entry, std::shared_ptr<Part>& own) {
  if (own == nullptr) in_entry = own = std::make_shared<Part>(*in_entry);
  return *own;
}

// Takes out the edits that name an erased id, and returns how many there were.
uint64_t SkipErased(const CatalogEntry& entry, Time now, Batch& batch) {
  if (entry.erased_ids->size() == 0) return 0;
  std::vector<bool> erased(batch.names.size());
  for (NodeId local = 0; local < erased.size(); ++local)
    erased[local] = IsErased(entry, batch.names.Name(local), now);
  return std::erase_if(batch.edits, [&](const LinkEdit& edit) {
    return erased[edit.source] || erased[edit.target];
  });
}

// Has the graph remember the ids as erased.
void KeepOut(Draft& draft, CatalogEntry& entry, const std::vector<std::string>& names,
             const std::string& hash_key, Time now) {
  ErasedIds& erased = draft.EditableErasedIds(entry);
  if (erased.key().empty()) erased.set_key(hash_key);
  for (const std::string& name : names) erased.Add(HashOfId(erased, name), now + kErasedIdSeconds);
}

// Returns the attributes of the command's graph, or none if there is no such graph yet.
Attributes AttributesFor(const Draft& draft, const internal::Command& command) {
  const auto found = draft.catalog().graphs.find(command.graph());
  return found == draft.catalog().graphs.end() ? Attributes() : found->second.graph->attributes();
}

// Fails if a node has more reasons for hiding or blocked values than it may.
absl::Status CheckTextCounts(const Graph& graph, const std::string& name) {
  const NodeId node = graph.Find(name);
  const auto check = [&](const TextSets& texts, std::string_view what) {
    if (texts.Count(node) <= kMaxValues) return absl::OkStatus();
    return Error(Reason::kLimitExceeded, "{} can have at most {} {}", Quoted(name), kMaxValues,
                 what);
  };
  for (size_t slot = 0; slot < graph.attributes().slot_count(); ++slot) {
    if (const Attribute* attribute = graph.attributes().At(slot))
      LINKREC_RETURN_IF_ERROR(check(attribute->blocked, "blocked values of one attribute"));
  }
  return check(graph.hide_reasons(), "reasons for hiding");
}

// Each function from here on applies one kind of command, or fails before it has changed anything.

absl::StatusOr<EditCounts> CreateGraph(Draft& draft, const std::string& name, bool undirected) {
  Catalog& catalog = draft.mutable_catalog();
  if (catalog.graphs.contains(name))
    return Error(Reason::kGraphExists, "graph: there is already a graph called {}", Quoted(name));
  if (catalog.graphs.size() >= kMaxGraphs)
    return Error(Reason::kStoreFull, "graph: a store holds at most {} graphs", kMaxGraphs);
  catalog.graphs[name] = {catalog.revision + 1, std::make_shared<Graph>(undirected)};
  return EditCounts{};
}

absl::StatusOr<EditCounts> DeleteGraph(Draft& draft, const std::string& name) {
  if (draft.mutable_catalog().graphs.erase(name) == 0) return GraphNotFound(name);
  return EditCounts{};
}

absl::StatusOr<EditCounts> EditLinks(Draft& draft, const internal::Command& command, Batch batch) {
  const std::string& name = command.graph();
  const bool imports = command.edit_links().has_undirected();
  const bool undirected = command.edit_links().undirected();
  if (imports) LINKREC_RETURN_IF_ERROR(CheckDirection(draft.catalog(), name, undirected));
  if (!draft.catalog().graphs.contains(name)) {
    if (!imports && std::ranges::all_of(batch.edits, &LinkEdit::removes))
      return GraphNotFound(name);
    LINKREC_RETURN_IF_ERROR(CreateGraph(draft, name, undirected).status());
  }
  static_assert(2 * kMaxImportRows <= kMaxNodes, "a graph created above cannot be refused here");
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command, batch.names.size()));
  const uint64_t skipped = SkipErased(*entry, command.time(), batch);
  const std::vector<NodePair> suggested = SuggestedLinksOf(*entry, batch);
  EditCounts counts = draft.EditableGraph(*entry).Apply(std::move(batch));
  for (const NodePair link : suggested)
    draft.EditableFeedback(*entry).CreditFollow(*entry->graph, link, command.time());
  counts.skipped = skipped;
  if (imports && counts.added > 0) entry->edits_at_import = entry->graph->edit_count();
  return counts;
}

absl::StatusOr<EditCounts> EditRules(Draft& draft, const internal::Command& command) {
  std::optional<std::vector<RuleEdit>> edits = RuleEditsOf(command.edit_rules());
  if (!edits) return Error(Reason::kInvalidField, "changes: a rule is malformed");
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command, 2 * edits->size()));
  for (size_t i = 0; i < edits->size(); ++i) {
    const RuleEdit& edit = (*edits)[i];
    if (edit.kind != RuleKind::kBlockedValue) continue;
    LINKREC_RETURN_IF_ERROR(entry->graph->attributes()
                                .Require(fmt::format("changes[{}].rule.attribute", i),
                                         edit.attribute, AttributeKind::kText)
                                .status());
  }
  const uint64_t skipped = std::erase_if(*edits, [&](const RuleEdit& edit) {
    return IsErased(*entry, edit.node, command.time()) ||
           (IsPairRule(edit.kind) && IsErased(*entry, edit.other, command.time()));
  });
  EditCounts counts;
  if (std::ranges::all_of(*edits, &std::string::empty, &RuleEdit::text)) {
    counts = draft.EditableGraph(*entry).Apply(*edits);
  } else {
    // Only the outcome shows whether a limit is passed, so these edits are made on a copy.
    Graph edited = *entry->graph;
    counts = edited.Apply(*edits);
    for (const RuleEdit& edit : *edits) LINKREC_RETURN_IF_ERROR(CheckTextCounts(edited, edit.node));
    draft.EditableGraph(*entry) = std::move(edited);
  }
  CreditDismissals(draft, *entry, *edits, command.time());
  counts.skipped = skipped;
  return counts;
}

absl::StatusOr<EditCounts> EditAttributes(Draft& draft, const internal::Command& command) {
  LINKREC_ASSIGN_OR_RETURN(
      std::vector<AttributeEdit> edits,
      CheckedEditsOf(command.edit_attributes(), AttributesFor(draft, command)));
  if (!draft.catalog().graphs.contains(command.graph()) &&
      std::ranges::any_of(edits, &AttributeEdit::sets_a_value))
    LINKREC_RETURN_IF_ERROR(CreateGraph(draft, command.graph(), /*undirected=*/false).status());
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command, edits.size()));
  uint64_t skipped = 0;
  for (AttributeEdit& edit : edits) {
    if (IsErased(*entry, edit.node, command.time()))
      skipped += std::exchange(edit.attributes, {}).size();
  }
  EditCounts counts = draft.EditableGraph(*entry).Apply(edits);
  counts.skipped = skipped;
  return counts;
}

// Applies an action that changes which attributes there are, their marks, or the policy.
absl::StatusOr<EditCounts> Redefine(Draft& draft, const internal::Command& command,
                                    const auto& action) {
  const bool is_new = !draft.catalog().graphs.contains(command.graph());
  if (is_new && !command.has_define_attribute()) return GraphNotFound(command.graph());
  Attributes attributes = AttributesFor(draft, command);
  LINKREC_ASSIGN_OR_RETURN(const EditCounts counts, Perform(action, attributes));
  if (is_new)
    LINKREC_RETURN_IF_ERROR(CreateGraph(draft, command.graph(), /*undirected=*/false).status());
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command));
  draft.EditableGraph(*entry).ReplaceAttributes(std::move(attributes));
  return counts;
}

absl::StatusOr<EditCounts> MergeNodes(Draft& draft, const internal::Command& command) {
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command, 1));
  const std::string& old_name = command.merge_nodes().old_name();
  const std::string& new_name = command.merge_nodes().new_name();
  if (IdFault(new_name) != nullptr || old_name == new_name ||
      command.merge_nodes().hash_key().empty())
    return Error(Reason::kInvalidField, "the merge is malformed");
  if (IsErased(*entry, old_name, command.time())) return EditCounts{.unchanged = 1};
  if (IsErased(*entry, new_name, command.time())) {
    return Error(
        Reason::kInvalidField,
        "new_node: {} was deleted in the last {} days; to use that id again, free it first",
        Quoted(new_name), kErasedIdDays);
  }
  const auto outlasts_merge = [&](NodeId node) {
    return entry->feedback->impressions.ShownTo(node).size() > Feedback::kMostViewersAtOnce;
  };
  Graph merged = *entry->graph;
  const EditCounts counts = merged.Find(old_name) == kNoNode
                                ? EditCounts{.unchanged = 1}
                                : merged.Merge(old_name, new_name, outlasts_merge);
  LINKREC_RETURN_IF_ERROR(CheckTextCounts(merged, new_name));
  KeepOut(draft, *entry, {old_name}, command.merge_nodes().hash_key(), command.time());
  ForgetImpressions(draft, *entry, {old_name});
  draft.EditableGraph(*entry) = std::move(merged);
  return counts;
}

absl::StatusOr<EditCounts> DeleteNodes(Draft& draft, const internal::Command& command) {
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command));
  const internal::DeleteNodes& action = command.delete_nodes();
  const std::vector<std::string> names(action.names().begin(), action.names().end());
  ForgetImpressions(draft, *entry, names);
  if (action.hash_key().empty())
    return draft.EditableGraph(*entry).DeleteNodes(names, Graph::AllAreNeeded);
  KeepOut(draft, *entry, names, action.hash_key(), command.time());
  return draft.EditableGraph(*entry).DeleteNodes(
      names, [&](NodeId node) { return entry->feedback->impressions.Involve(node); });
}

absl::StatusOr<EditCounts> FreeIds(Draft& draft, const internal::Command& command) {
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command));
  EditCounts counts;
  for (const std::string& name : command.free_ids().names()) {
    if (IsErased(*entry, name, command.time())) {
      draft.EditableErasedIds(*entry).Remove(HashOfId(*entry->erased_ids, name));
      ++counts.removed;
    } else {
      ++counts.unchanged;
    }
  }
  return counts;
}

absl::StatusOr<EditCounts> RemoveExpired(Draft& draft, const internal::Command& command) {
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command));
  const internal::RemoveExpired& action = command.remove_expired();
  EditCounts counts;
  if (!action.nodes().empty()) {
    Feedback& feedback = draft.EditableFeedback(*entry);
    const std::vector<NodeId> nodes(action.nodes().begin(), action.nodes().end());
    feedback.RemoveExpired(*entry->graph, nodes, command.time());
    counts.removed = draft.EditableGraph(*entry).RemoveExpired(
        nodes, command.time(), [&](NodeId node) { return feedback.impressions.Involve(node); });
  }
  for (const uint32_t bucket : action.erased_id_buckets())
    counts.removed += draft.EditableErasedIds(*entry).RemoveEnded(bucket, command.time());
  // A receipt has a hash of a request that may have named an erased id.
  draft.receipt_index().RemoveExpired(command.time(), draft.mutable_catalog().receipts);
  return counts;
}

absl::StatusOr<EditCounts> Dispatch(Draft& draft, const internal::Command& command, Batch links) {
  switch (command.action_case()) {
    case internal::Command::kCreateGraph:
      return CreateGraph(draft, command.graph(), command.create_graph().undirected());
    case internal::Command::kDeleteGraph:
      return DeleteGraph(draft, command.graph());
    case internal::Command::kEditLinks:
      return EditLinks(draft, command, std::move(links));
    case internal::Command::kEditRules:
      return EditRules(draft, command);
    case internal::Command::kDeleteNodes:
      return DeleteNodes(draft, command);
    case internal::Command::kFreeIds:
      return FreeIds(draft, command);
    case internal::Command::kRemoveExpired:
      return RemoveExpired(draft, command);
    case internal::Command::kEditAttributes:
      return EditAttributes(draft, command);
    case internal::Command::kDefineAttribute:
      return Redefine(draft, command, command.define_attribute());
    case internal::Command::kDropAttribute:
      return Redefine(draft, command, command.drop_attribute());
    case internal::Command::kSetPolicy:
      return Redefine(draft, command, command.set_policy());
    case internal::Command::kMergeNodes:
      return MergeNodes(draft, command);
    case internal::Command::kRecordShown:
      return RecordShown(draft, command);
    case internal::Command::kSetListPolicy:
      return SetListPolicy(draft, command);
    case internal::Command::kSetLearnedDiscount:
      return SetLearnedDiscount(draft, command);
    case internal::Command::kStartExperiment:
      return StartExperiment(draft, command);
    case internal::Command::kStopExperiment:
      return StopExperiment(draft, command);
    case internal::Command::kEditTogether:
      return EditTogether(draft, command, std::move(links));
    case internal::Command::ACTION_NOT_SET:
      break;
  }
  return absl::InternalError("the command has no action");
}

}  // namespace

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
  const internal::Command& message = command.message;
  const bool has_key = !message.request_key().empty();
  const RequestKey key = RequestKeyOf(message);
  if (has_key) {
    if (const auto first = receipts_.Find(catalog_.receipts, key, message.time())) return *first;
  }
  LINKREC_ASSIGN_OR_RETURN(const EditCounts counts, ApplyStep(message, std::move(command.links)));
  const WriteResult result{++catalog_.revision, counts};
  if (has_key) receipts_.Add({key, message.time(), result}, catalog_.receipts);
  return result;
}

absl::StatusOr<EditCounts> Draft::ApplyStep(const internal::Command& command, Batch links,
                                            bool is_news) {
  const JournalEntries entries = is_news ? EntriesFor(catalog_, command, links) : JournalEntries();
  LINKREC_ASSIGN_OR_RETURN(const EditCounts counts, Dispatch(*this, command, std::move(links)));
  AdoptListKey(*this, command);
  KeepJournal(*this, command, entries);
  return counts;
}

absl::StatusOr<EditCounts> Draft::AllOrNothing(
    absl::FunctionRef<absl::StatusOr<EditCounts>()> edit) {
  Catalog before = catalog_;
  own_.clear();
  absl::StatusOr<EditCounts> counts = edit();
  if (!counts.ok()) {
    catalog_ = std::move(before);
    own_.clear();
  }
  return counts;
}

absl::StatusOr<CatalogEntry*> Draft::EntryFor(const internal::Command& command, size_t new_names) {
  const auto found = catalog_.graphs.find(command.graph());
  if (found == catalog_.graphs.end()) return GraphNotFound(command.graph());
  if (found->second.graph->names().named_count() + new_names > kMaxNodes)
    return Error(Reason::kStoreFull, "graph: a graph holds at most {} nodes", kMaxNodes);
  return &found->second;
}

Feedback& Draft::EditableFeedback(CatalogEntry& entry) {
  return OwnCopy(entry.feedback, own_[entry.key].feedback);
}

Graph& Draft::EditableGraph(CatalogEntry& entry) {
  return OwnCopy(entry.graph, own_[entry.key].graph);
}

ErasedIds& Draft::EditableErasedIds(CatalogEntry& entry) {
  return OwnCopy(entry.erased_ids, own_[entry.key].erased_ids);
}

Journal& Draft::EditableJournal(CatalogEntry& entry) {
  return OwnCopy(entry.journal, own_[entry.key].journal);
}

}  // namespace linkrec

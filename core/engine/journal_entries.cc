#include "core/engine/journal_entries.h"

#include "core/base/error.h"
#include "core/engine/id_hash.h"

namespace linkrec {
namespace {

constexpr size_t kMostNotedOfImport = 100'000;

void AddLinks(const Batch& links, absl::FunctionRef<bool(std::string_view)> is_erased,
              std::vector<Topic>& topics) {
  std::vector<std::optional<uint64_t>> hashes(links.names.size());
  for (NodeId node = 0; node < hashes.size(); ++node) {
    if (!is_erased(links.names.Name(node))) hashes[node] = Topic::HashOf(links.names.Name(node));
  }
  for (const LinkEdit& edit : links.edits) {
    const auto source = hashes[edit.source];
    const auto target = hashes[edit.target];
    if (source && target) topics.push_back({*source, *target, Topic::kLink});
  }
}

}  // namespace

JournalEntries EntriesFor(const Catalog& catalog, const internal::Command& command,
                          const Batch& links) {
  const auto found = catalog.graphs.find(command.graph());
  const auto is_erased = [&](std::string_view id) {
    return found != catalog.graphs.end() && IsErased(found->second, id, command.time());
  };
  JournalEntries entries;
  std::vector<Topic>& topics = entries.topics;
  entries.are_too_many =
      command.edit_links().has_undirected() && links.edits.size() > kMostNotedOfImport;
  if (command.has_edit_links() && !entries.are_too_many) AddLinks(links, is_erased, topics);
  for (const RuleEdit& rule : RuleEditsOf(command.edit_rules()).value_or(std::vector<RuleEdit>())) {
    if (!is_erased(rule.node) && !(IsPairRule(rule.kind) && is_erased(rule.other)))
      topics.push_back(Topic::OfRule(rule));
  }
  for (const auto& node : command.edit_attributes().nodes()) {
    if (is_erased(node.name())) continue;
    for (const auto& values : node.attributes())
      topics.push_back(Topic::OfAttribute(node.name(), values.attribute()));
  }
  if (command.has_drop_attribute())
    topics.push_back(Topic::OfAttribute("", command.drop_attribute().name()));
  if (command.has_merge_nodes() && found != catalog.graphs.end() &&
      found->second.graph->Find(command.merge_nodes().old_name()) != kNoNode)
    topics.push_back(Topic::OfNode(Topic::kHeir, command.merge_nodes().new_name()));
  for (const std::string& id : command.free_ids().names()) {
    if (is_erased(id)) topics.push_back(Topic::OfNode(Topic::kFreed, id));
  }
  return entries;
}

void KeepJournal(Draft& draft, const internal::Command& command, const JournalEntries& entries) {
  const absl::StatusOr<CatalogEntry*> entry = draft.EntryFor(command);
  if (!entry.ok()) return;
  const Journal::Moment now{draft.catalog().revision + 1, command.time()};
  if (!(*entry)->journal->is_kept()) {
    if (!command.starts_journal()) return;
    const bool is_new = (*entry)->key == now.revision;
    draft.EditableJournal(**entry).Start(is_new ? Journal::Moment()
                                                : Journal::Moment{now.revision - 1, now.time});
  }
  if (entries.are_too_many) draft.EditableJournal(**entry).Forget(now);
  if (!entries.topics.empty()) {
    Journal& journal = draft.EditableJournal(**entry);
    for (const Topic& topic : entries.topics) journal.Add(topic, now);
  }
  const auto& names = command.delete_nodes().names();
  std::vector<std::string> deleted(names.begin(), names.end());
  if (command.has_merge_nodes()) deleted.push_back(command.merge_nodes().old_name());
  if (!deleted.empty()) draft.EditableJournal(**entry).Erase(deleted);
}

absl::StatusOr<RecentWrites> WritesAfter(const CatalogEntry& entry, Revision revision) {
  LINKREC_ASSIGN_OR_RETURN(std::vector<Topic> topics, entry.journal->TopicsAfter(revision));
  return RecentWrites(std::move(topics), entry.graph->undirected());
}

}  // namespace linkrec

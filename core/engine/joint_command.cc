#include "core/engine/joint_command.h"

#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/engine/id_hash.h"
#include "core/engine/journal_entries.h"

namespace linkrec {
namespace {

using Step = internal::EditTogether::Step;

absl::Status Malformed() { return Error(Reason::kInvalidField, "a step is malformed"); }

template <typename Item>
void EraseIf(google::protobuf::RepeatedPtrField<Item>& items, auto is_unwanted) {
  items.erase(std::remove_if(items.begin(), items.end(), is_unwanted), items.end());
}

// Returns the edits from `first` on with only their own names, or `links` itself for all of them.
Batch TakeSome(Batch& links, size_t first, size_t count) {
  if (count == links.edits.size()) return std::exchange(links, {});
  Batch some;
  for (const LinkEdit& edit : std::span(links.edits).subspan(first, count))
    some.Add(links.names.Name(edit.source), links.names.Name(edit.target), edit.time);
  return some;
}

// Gives `part` the step's action. `taken` counts the links of the steps so far.
absl::Status Unpack(const Step& step, Batch& links, size_t& taken, Command& part) {
  switch (step.action_case()) {
    case Step::kLinks:
      if (taken > links.edits.size() || step.links() > links.edits.size() - taken) break;
      part.message.mutable_edit_links();
      part.links = TakeSome(links, std::exchange(taken, taken + step.links()), step.links());
      return absl::OkStatus();
    case Step::kRules:
      *part.message.mutable_edit_rules() = step.rules();
      return absl::OkStatus();
    case Step::kAttributes:
      *part.message.mutable_edit_attributes() = step.attributes();
      return absl::OkStatus();
    case Step::kDefinition:
      *part.message.mutable_define_attribute() = step.definition();
      return absl::OkStatus();
    case Step::kDeletions:
      *part.message.mutable_delete_nodes() = step.deletions();
      return absl::OkStatus();
    case Step::kFreed:
      *part.message.mutable_free_ids() = step.freed();
      return absl::OkStatus();
    case Step::kLiveId:
    case Step::ACTION_NOT_SET:
      break;
  }
  return Malformed();
}

// Keeps only the edits of rules that `is_unwanted` passes, and returns how many it took out.
uint64_t EraseRulesIf(internal::Command& command, auto is_unwanted) {
  std::optional<std::vector<RuleEdit>> edits = RuleEditsOf(command.edit_rules());
  const uint64_t count = edits ? std::erase_if(*edits, is_unwanted) : 0;
  if (count > 0) *command.mutable_edit_rules() = EditRulesCommand("", *edits).message.edit_rules();
  return count;
}

void LeaveOut(const RecentWrites& recent, Command& part) {
  internal::Command& message = part.message;
  const NameTable& names = part.links.names;
  std::erase_if(part.links.edits, [&](const LinkEdit& edit) {
    return recent.ForbidLink(names.Name(edit.source), names.Name(edit.target), edit.removes());
  });
  EraseRulesIf(message, [&](const RuleEdit& edit) { return recent.ForbidRule(edit); });
  if (message.has_edit_attributes()) {
    for (auto& node : *message.mutable_edit_attributes()->mutable_nodes()) {
      EraseIf(*node.mutable_attributes(), [&](const auto& values) {
        return recent.ForbidValues(node.name(), values.attribute(),
                                   values.texts().empty() && !values.has_number());
      });
    }
  }
  if (message.has_delete_nodes()) {
    EraseIf(*message.mutable_delete_nodes()->mutable_names(),
            [&](const std::string& id) { return recent.ForbidDeletion(id); });
  }
}

// Takes out the blocked values that are past their node's limit, and returns how many there were.
uint64_t SkipExcessValues(const Graph& graph, internal::Command& command) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> blocked;
  return EraseRulesIf(command, [&](const RuleEdit& edit) {
    const Attribute* attribute = graph.attributes().Find(edit.attribute);
    if (edit.kind != RuleKind::kBlockedValue || attribute == nullptr) return false;
    const auto [place, is_first] = blocked.try_emplace({edit.node, edit.attribute});
    std::set<std::string>& texts = place->second;
    if (is_first) {
      for (std::string& text : attribute->blocked.TextsOf(graph.Find(edit.node)))
        texts.insert(std::move(text));
    }
    if (edit.undo) {
      texts.erase(edit.text);
      return false;
    }
    if (texts.size() < kMaxValues) texts.insert(edit.text);
    return !texts.contains(edit.text);
  });
}

absl::Status MoveSource(const internal::EditTogether::Source& source, CatalogEntry& entry) {
  Sources sources = *entry.sources;
  if (sources[source.name()].position != source.previous_position()) {
    return Error(Reason::kSourceMoved, "step.previous_position: the source {} is at {}",
                 Quoted(source.name()), Quoted(sources[source.name()].position));
  }
  sources[source.name()] = {source.position(), source.time(), source.interval_seconds()};
  if (source.position().empty()) sources.erase(source.name());
  if (sources.size() > kMaxSources)
    return Error(Reason::kLimitExceeded, "step: a graph has at most {} sources", kMaxSources);
  entry.sources = std::make_shared<const Sources>(std::move(sources));
  return absl::OkStatus();
}

// Returns a command for the same graph and moment, with no action yet.
Command PartOf(const internal::Command& command) {
  Command part = Command::For(command.graph());
  part.message.set_time(command.time());
  part.message.set_starts_journal(command.starts_journal());
  return part;
}

// Creates the graph if it is new, and returns what has been written to it since it was compared.
absl::StatusOr<RecentWrites> PrepareForDifference(Draft& draft, const internal::Command& command) {
  const internal::EditTogether::Difference& difference = command.edit_together().difference();
  if (difference.graph_key() != 0 &&
      SameGraph(draft.catalog(), command.graph(), difference.graph_key()) == nullptr)
    return Error(Reason::kGraphNotFound, "graph: it has been deleted");
  LINKREC_RETURN_IF_ERROR(
      CheckDirection(draft.catalog(), command.graph(), difference.undirected()));
  if (!draft.catalog().graphs.contains(command.graph())) {
    Command creation = PartOf(command);
    creation.message.mutable_create_graph()->set_undirected(difference.undirected());
    LINKREC_RETURN_IF_ERROR(draft.ApplyStep(creation.message, {}).status());
  }
  LINKREC_ASSIGN_OR_RETURN(const CatalogEntry* const entry, draft.EntryFor(command));
  return WritesAfter(*entry, difference.revision());
}

absl::StatusOr<EditCounts> ApplySteps(Draft& draft, const internal::Command& command, Batch links) {
  const internal::EditTogether& action = command.edit_together();
  RecentWrites recent;
  if (action.has_difference()) {
    LINKREC_ASSIGN_OR_RETURN(recent, PrepareForDifference(draft, command));
  }
  LINKREC_ASSIGN_OR_RETURN(CatalogEntry* const entry, draft.EntryFor(command));
  if (action.has_source()) LINKREC_RETURN_IF_ERROR(MoveSource(action.source(), *entry));
  EditCounts sums;
  size_t taken = 0;
  for (const Step& step : action.steps()) {
    if (step.has_live_id()) {
      if (!IsErased(*entry, step.live_id(), command.time())) continue;
      return Error(Reason::kNodeNotFound, "new_account: {} was deleted in the last {} days",
                   Quoted(step.live_id()), kErasedIdDays);
    }
    Command part = PartOf(command);
    LINKREC_RETURN_IF_ERROR(Unpack(step, links, taken, part));
    if (action.has_difference()) LeaveOut(recent, part);
    if (action.has_source()) sums.skipped += SkipExcessValues(*entry->graph, part.message);
    LINKREC_ASSIGN_OR_RETURN(
        const EditCounts counts,
        draft.ApplyStep(part.message, std::move(part.links), !action.has_difference()));
    if (action.has_difference() && step.has_links() && counts.added > 0)
      entry->edits_at_import = entry->graph->edit_count();
    sums = {sums.added + counts.added, sums.removed + counts.removed,
            sums.unchanged + counts.unchanged, sums.skipped + counts.skipped};
  }
  return sums;
}

}  // namespace

void JointCommand::EndLinks() {
  const size_t count = links().edits.size() - std::exchange(links_in_steps_, links().edits.size());
  if (count > 0) action().add_steps()->set_links(count);
}

Step& JointCommand::StepFor(Step::ActionCase kind) {
  EndLinks();
  auto& steps = *action().mutable_steps();
  return !steps.empty() && steps.rbegin()->action_case() == kind ? *steps.rbegin() : *steps.Add();
}

void JointCommand::Add(const std::vector<RuleEdit>& edits) {
  if (edits.empty()) return;
  StepFor(Step::kRules)
      .mutable_rules()
      ->MergeFrom(EditRulesCommand("", edits).message.edit_rules());
}

void JointCommand::Add(const std::vector<AttributeEdit>& edits) {
  if (edits.empty()) return;
  StepFor(Step::kAttributes)
      .mutable_attributes()
      ->MergeFrom(EditAttributesCommand("", edits).message.edit_attributes());
}

void JointCommand::Add(const AttributeDefinition& definition) {
  EndLinks();
  *action().add_steps()->mutable_definition() =
      DefineAttributeCommand("", definition).message.define_attribute();
}

void JointCommand::Add(Difference difference) {
  for (const AttributeDefinition& definition : difference.definitions) Add(definition);
  Free(difference.freed);
  Add(difference.attributes);
  links() = std::move(difference.links);
  Add(difference.rules);
  Delete(difference.deleted);
}

void JointCommand::Delete(const std::vector<std::string>& ids) {
  if (ids.empty()) return;
  StepFor(Step::kDeletions)
      .mutable_deletions()
      ->MergeFrom(DeleteNodesCommand("", ids).message.delete_nodes());
}

void JointCommand::Free(const std::vector<std::string>& ids) {
  if (ids.empty()) return;
  StepFor(Step::kFreed).mutable_freed()->mutable_names()->Add(ids.begin(), ids.end());
}

void JointCommand::RequireLive(const std::string& id) {
  EndLinks();
  action().add_steps()->set_live_id(id);
}

Command JointCommand::Finish() && {
  EndLinks();
  return std::move(command_);
}

absl::StatusOr<EditCounts> EditTogether(Draft& draft, const internal::Command& command,
                                        Batch links) {
  return draft.AllOrNothing([&] { return ApplySteps(draft, command, std::move(links)); });
}

}  // namespace linkrec

#include "core/engine/command.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/escaping.h"
#include "core/base/bytes.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

using internal::EditRules;

struct KindOfRule {
  RuleKind in_graph;
  EditRules::Kind in_command;
};

constexpr auto kRuleKinds = std::to_array<KindOfRule>({
    {RuleKind::kDismissed, EditRules::KIND_DISMISSED},
    {RuleKind::kBlocked, EditRules::KIND_BLOCKED},
    {RuleKind::kUnfollowed, EditRules::KIND_UNFOLLOWED},
    {RuleKind::kHidden, EditRules::KIND_HIDDEN},
    {RuleKind::kMuted, EditRules::KIND_MUTED},
    {RuleKind::kRequested, EditRules::KIND_REQUESTED},
    {RuleKind::kPrivateFollows, EditRules::KIND_PRIVATE_FOLLOWS},
    {RuleKind::kBlockedValue, EditRules::KIND_BLOCKED_VALUE},
});
static_assert(kRuleKinds.size() == EditRules::Kind_MAX, "each kind of rule needs a row");

std::string NewHashKey() { return absl::HexStringToBytes(RandomName()); }

bool IsWellFormed(const RuleEdit& edit) {
  const bool needs_text = edit.kind == RuleKind::kBlockedValue || !edit.text.empty();
  return IdFault(edit.node) == nullptr &&
         (!IsPairRule(edit.kind) || IdFault(edit.other) == nullptr) &&
         (!needs_text || IdFault(edit.text) == nullptr);
}

}  // namespace

Command Command::For(std::string_view graph) {
  Command command;
  command.message.mutable_graph()->assign(graph);
  return command;
}

Command CreateGraphCommand(std::string_view graph, bool undirected) {
  Command command = Command::For(graph);
  command.message.mutable_create_graph()->set_undirected(undirected);
  return command;
}

Command DeleteGraphCommand(std::string_view graph) {
  Command command = Command::For(graph);
  command.message.mutable_delete_graph();
  return command;
}

Command EditLinksCommand(std::string_view graph, Batch links, std::optional<bool> undirected) {
  Command command = Command::For(graph);
  internal::EditLinks& action = *command.message.mutable_edit_links();
  if (undirected) action.set_undirected(*undirected);
  command.links = std::move(links);
  return command;
}

Command EditRulesCommand(std::string_view graph, const std::vector<RuleEdit>& edits) {
  Command command = Command::For(graph);
  EditRules& action = *command.message.mutable_edit_rules();
  for (const RuleEdit& edit : edits) {
    EditRules::Edit& message = *action.add_edits();
    message.set_kind(std::ranges::find(kRuleKinds, edit.kind, &KindOfRule::in_graph)->in_command);
    message.set_node(edit.node);
    message.set_other(edit.other);
    if (edit.until != kNoTime) message.set_until(edit.until);
    message.set_undo(edit.undo);
    message.set_text(edit.text);
    message.set_attribute(edit.attribute);
  }
  return command;
}

Command DeleteNodesCommand(std::string_view graph, const std::vector<std::string>& names) {
  Command command = Command::For(graph);
  internal::DeleteNodes& action = *command.message.mutable_delete_nodes();
  action.mutable_names()->Add(names.begin(), names.end());
  action.set_hash_key(NewHashKey());
  return command;
}

Command FreeIdsCommand(std::string_view graph, const std::vector<std::string>& names) {
  Command command = Command::For(graph);
  command.message.mutable_free_ids()->mutable_names()->Add(names.begin(), names.end());
  return command;
}

Command MergeNodesCommand(std::string_view graph, std::string_view old_name,
                          std::string_view new_name) {
  Command command = Command::For(graph);
  internal::MergeNodes& action = *command.message.mutable_merge_nodes();
  action.mutable_old_name()->assign(old_name);
  action.mutable_new_name()->assign(new_name);
  action.set_hash_key(NewHashKey());
  return command;
}

Command RecordShownCommand(std::string_view graph, GraphKey key, std::span<const ShownList> lists) {
  Command command = Command::For(graph);
  internal::RecordShown& action = *command.message.mutable_record_shown();
  action.set_graph_key(key);
  for (const auto& [user, list] : lists) {
    internal::RecordShown::List& message = *action.add_lists();
    message.set_user(user);
    message.set_served(Encoded(list));
  }
  return command;
}

Command SetListPolicyCommand(std::string_view graph, const ListPolicy& changes, bool reset) {
  Command command = Command::For(graph);
  command.message.mutable_set_list_policy()->set_changes(Encoded(changes));
  command.message.mutable_set_list_policy()->set_reset(reset);
  return command;
}

Command StartExperimentCommand(std::string_view graph, GraphKey key, const Experiment& experiment) {
  Command command = Command::For(graph);
  command.message.mutable_start_experiment()->set_graph_key(key);
  command.message.mutable_start_experiment()->set_experiment(Encoded(experiment));
  return command;
}

RequestKey RequestKeyOf(const internal::Command& command) {
  ByteReader reader(command.request_key());
  return {reader.BigEndian<uint64_t>(), reader.BigEndian<uint64_t>()};
}

std::optional<std::vector<RuleEdit>> RuleEditsOf(const EditRules& action) {
  std::vector<RuleEdit> edits;
  edits.reserve(action.edits_size());
  for (const EditRules::Edit& edit : action.edits()) {
    const auto* kind = std::ranges::find(kRuleKinds, edit.kind(), &KindOfRule::in_command);
    if (kind == kRuleKinds.end()) return std::nullopt;
    edits.push_back({kind->in_graph, edit.node(), edit.other(),
                     edit.has_until() ? edit.until() : kNoTime, edit.undo(), edit.text(),
                     edit.attribute()});
    if (!IsWellFormed(edits.back())) return std::nullopt;
  }
  return edits;
}

}  // namespace linkrec

#include "core/replication/format1_entry.h"

#include <algorithm>
#include <array>

#include "core/models/model_records.h"

namespace linkrec {
namespace {

using internal::EditRules;

// These are the numbers of format1_entry.h.
constexpr uint64_t kObject = 0, kCommand = 1, kNewModel = 2, kModelChoice = 3, kCheckpoint = 4,
                   kNoChange = 5;
constexpr uint64_t kCreateGraph = 0, kDeleteGraph = 1, kEditLinks = 2, kEditRules = 3,
                   kDeleteNodes = 4;
// The number of a kind of rule is its place here.
constexpr std::array kRuleKinds = {EditRules::KIND_UNSPECIFIED, EditRules::KIND_DISMISSED,
                                   EditRules::KIND_BLOCKED, EditRules::KIND_UNFOLLOWED,
                                   EditRules::KIND_HIDDEN};

void PutTime(std::string& bytes, Time time) { PutVarint(bytes, time ^ kNoTime); }
Time ReadTime(ByteReader& reader) { return reader.Varint() ^ kNoTime; }

void PutLinks(std::string& bytes, const internal::EditLinks& action, const Batch& links) {
  PutVarint(bytes, links.names.size());
  for (NodeId node = 0; node < links.names.size(); ++node) PutString(bytes, links.names.Name(node));
  PutVarint(bytes, links.edits.size());
  for (const LinkEdit& edit : links.edits) {
    PutVarint(bytes, edit.source);
    PutVarint(bytes, edit.target);
    PutTime(bytes, edit.time);
  }
  PutVarint(bytes, action.has_undirected() ? 1 + action.undirected() : 0);
}

bool ReadLinks(ByteReader& reader, internal::EditLinks& action, Batch& links) {
  for (uint64_t count = reader.Varint(); count > 0; --count) {
    if (!AddNewName(reader.String(), links)) return false;
  }
  const uint64_t count = reader.Varint();
  links.edits.reserve(std::min(count, reader.remaining()));
  while (links.edits.size() < count && reader.ok()) {
    links.edits.push_back({static_cast<NodeId>(reader.Varint()),
                           static_cast<NodeId>(reader.Varint()), ReadTime(reader)});
  }
  if (const uint64_t kind = reader.Varint(); kind > 0) action.set_undirected(kind == 2);
  return true;
}

bool PutRules(std::string& bytes, const EditRules& action) {
  PutVarint(bytes, action.edits_size());
  for (const EditRules::Edit& edit : action.edits()) {
    const auto* kind = std::ranges::find(kRuleKinds, edit.kind());
    if (kind == kRuleKinds.end() || !edit.text().empty()) return false;
    PutVarint(bytes, kind - kRuleKinds.begin());
    PutString(bytes, edit.node());
    PutString(bytes, edit.other());
    PutTime(bytes, edit.has_until() ? edit.until() : kNoTime);
    PutVarint(bytes, edit.undo());
  }
  return true;
}

void ReadRules(ByteReader& reader, EditRules& action) {
  for (uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count) {
    EditRules::Edit& edit = *action.add_edits();
    if (const uint64_t kind = reader.Varint(); kind < kRuleKinds.size())
      edit.set_kind(kRuleKinds[kind]);
    edit.mutable_node()->assign(reader.String());
    edit.mutable_other()->assign(reader.String());
    if (const Time until = ReadTime(reader); until != kNoTime) edit.set_until(until);
    edit.set_undo(reader.Varint() != 0);
  }
}

// This is not a switch, so that a new kind of command needs no case here.
bool PutCommand(std::string& bytes, const internal::Command& command, const Batch& links) {
  PutString(bytes, command.graph());
  if (command.has_create_graph()) {
    PutVarint(bytes, kCreateGraph);
    PutVarint(bytes, command.create_graph().undirected());
  } else if (command.has_delete_graph()) {
    PutVarint(bytes, kDeleteGraph);
  } else if (command.has_edit_links()) {
    PutVarint(bytes, kEditLinks);
    PutLinks(bytes, command.edit_links(), links);
  } else if (command.has_edit_rules()) {
    PutVarint(bytes, kEditRules);
    return PutRules(bytes, command.edit_rules());
  } else if (command.has_delete_nodes()) {
    PutVarint(bytes, kDeleteNodes);
    PutVarint(bytes, command.delete_nodes().names_size());
    for (const std::string& name : command.delete_nodes().names()) PutString(bytes, name);
  } else {
    return false;
  }
  return true;
}

bool ReadCommand(ByteReader& reader, internal::Command& command, Batch& links) {
  command.mutable_graph()->assign(reader.String());
  switch (reader.Varint()) {
    case kCreateGraph:
      command.mutable_create_graph()->set_undirected(reader.Varint() != 0);
      break;
    case kDeleteGraph:
      command.mutable_delete_graph();
      break;
    case kEditLinks:
      return ReadLinks(reader, *command.mutable_edit_links(), links);
    case kEditRules:
      ReadRules(reader, *command.mutable_edit_rules());
      break;
    case kDeleteNodes: {
      internal::DeleteNodes& action = *command.mutable_delete_nodes();
      for (uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count)
        action.add_names()->assign(reader.String());
      break;
    }
    default:
      return false;
  }
  return true;
}

bool ReadNewModel(ByteReader& reader, LogEntry& entry) {
  internal::NewModel& added = *entry.message.mutable_new_model();
  added.set_graph(reader.Varint());
  v1::ModelInfo info;
  if (!info.ParseFromString(std::string(reader.String()))) return false;
  *added.mutable_record() = RecordOf(info);
  entry.model_body = reader.String();
  return true;
}

}  // namespace

std::optional<LogEntry> DecodeFormat1Entry(ByteReader reader) {
  LogEntry entry{.format = 1};
  internal::Entry& message = entry.message;
  message.mutable_id()->assign(reader.String());
  bool sound = true;
  switch (reader.Varint()) {
    case kObject:
      message.mutable_object()->assign(reader.String());
      break;
    case kCommand:
      sound = ReadCommand(reader, *message.mutable_command(), entry.links);
      break;
    case kNewModel:
      sound = ReadNewModel(reader, entry);
      break;
    case kModelChoice:
      message.mutable_model_choice()->set_graph(reader.Varint());
      message.mutable_model_choice()->set_version(reader.Varint());
      break;
    case kCheckpoint:
      message.mutable_checkpoint();
      break;
    case kNoChange:
      message.mutable_no_change();
      break;
    default:
      sound = false;
  }
  return sound && reader.complete() ? std::optional(std::move(entry)) : std::nullopt;
}

std::optional<std::string> EncodeFormat1Entry(const LogEntry& entry) {
  const internal::Entry& message = entry.message;
  std::string bytes;
  PutVarint(bytes, 1);
  PutString(bytes, message.id());
  if (message.has_object()) {
    PutVarint(bytes, kObject);
    PutString(bytes, message.object());
  } else if (message.has_command()) {
    PutVarint(bytes, kCommand);
    if (!PutCommand(bytes, message.command(), entry.links)) return std::nullopt;
  } else if (message.has_model_choice()) {
    PutVarint(bytes, kModelChoice);
    PutVarint(bytes, message.model_choice().graph());
    PutVarint(bytes, message.model_choice().version());
  } else if (message.has_checkpoint() || message.has_no_change()) {
    PutVarint(bytes, message.has_checkpoint() ? kCheckpoint : kNoChange);
  } else {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace linkrec

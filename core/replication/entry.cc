#include "core/replication/entry.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/replication/format1_entry.h"

namespace linkrec {
namespace {

constexpr size_t kItemsPerBlock = 1 << 16;
// An entry that only names an object is shorter than this.
constexpr size_t kLongestReference = 512;

// All names come first, so that each edit finds its own.
void PutLinks(std::string& bytes, const Batch& links) {
  internal::LinkBlock block;
  const auto put_block = [&] {
    PutString(bytes, block.SerializeAsString());
    block.Clear();
  };
  for (NodeId node = 0; node < links.names.size(); ++node) {
    if (block.names_size() == kItemsPerBlock) put_block();
    block.add_names()->assign(links.names.Name(node));
  }
  uint64_t previous = 0;
  for (const LinkEdit& edit : links.edits) {
    if (block.sources_size() == kItemsPerBlock) put_block();
    if (block.sources().empty()) previous = 0;
    block.add_sources(edit.source);
    block.add_targets(edit.target);
    block.add_time_steps(edit.time - std::exchange(previous, edit.time));
  }
  put_block();
}

// A later version may have added a field that decides the entry's effect.
bool ParseWhole(std::string_view bytes, google::protobuf::Message& message) {
  if (bytes.size() > INT_MAX || !message.ParseFromArray(bytes.data(), bytes.size())) return false;
  const size_t size = message.ByteSizeLong();
  message.DiscardUnknownFields();
  return message.ByteSizeLong() == size;
}

bool ReadLinks(ByteReader& reader, Batch& links) {
  internal::LinkBlock block;
  do {
    if (!ParseWhole(reader.String(), block) || block.targets_size() != block.sources_size() ||
        block.time_steps_size() != block.sources_size())
      return false;
    for (const std::string& name : block.names()) {
      if (!AddNewName(name, links)) return false;
    }
    uint64_t time = 0;
    for (int i = 0; i < block.sources_size(); ++i) {
      time += block.time_steps(i);
      links.edits.push_back({block.sources(i), block.targets(i), static_cast<Time>(time)});
    }
  } while (reader.ok() && reader.remaining() > 0);
  return true;
}

std::optional<LogEntry> DecodeFormat2(ByteReader reader) {
  LogEntry entry;
  if (!ParseWhole(reader.String(), entry.message)) return std::nullopt;
  if (entry.message.has_new_model()) entry.model_body = reader.Take(reader.remaining());
  if (HasLinksBeside(entry.message.command()) && !ReadLinks(reader, entry.links))
    return std::nullopt;
  return reader.complete() ? std::optional(std::move(entry)) : std::nullopt;
}

// Whether the entry is what the engine takes for granted.
bool IsValid(const LogEntry& entry) {
  if (entry.message.kind_case() == internal::Entry::KIND_NOT_SET) return false;
  if (!entry.message.has_command()) return true;
  const internal::Command& command = entry.message.command();
  const auto is_key_or_none = [](const std::string& key) {
    return key.empty() || key.size() == 16;
  };
  if (command.action_case() == internal::Command::ACTION_NOT_SET || command.time() < 0 ||
      command.time() > kMaxTime || !is_key_or_none(command.request_key()) ||
      !is_key_or_none(command.delete_nodes().hash_key()) || !RuleEditsOf(command.edit_rules()) ||
      !is_key_or_none(command.merge_nodes().hash_key()) || !is_key_or_none(command.list_key()))
    return false;
  return std::ranges::all_of(entry.links.edits, [&](const LinkEdit& edit) {
    return std::max(edit.source, edit.target) < entry.links.names.size() &&
           (edit.source != edit.target || edit.removes());
  });
}

}  // namespace

LogEntry LogEntry::New() {
  LogEntry entry;
  entry.message.set_id(RandomName());
  return entry;
}

LogEntry LogEntry::Of(Command command) {
  LogEntry entry;
  const std::string& key = command.message.request_key();
  entry.message.set_id(key.empty() ? RandomName() : absl::BytesToHexString(key));
  *entry.message.mutable_command() = std::move(command.message);
  entry.links = std::move(command.links);
  return entry;
}

std::optional<std::string> LogEntry::Encode() const {
  if (format == 1) return EncodeFormat1Entry(*this);
  std::string bytes;
  PutVarint(bytes, format);
  PutString(bytes, message.SerializeAsString());
  if (HasLinksBeside(message.command())) PutLinks(bytes, links);
  bytes += model_body;
  return bytes;
}

std::optional<LogEntry> LogEntry::Decode(std::string_view bytes) {
  ByteReader reader(bytes);
  const uint64_t format = reader.Varint();
  std::optional<LogEntry> entry;
  if (format == 1) entry = DecodeFormat1Entry(reader);
  if (format == 2) entry = DecodeFormat2(reader);
  return entry && IsValid(*entry) ? std::move(entry) : std::nullopt;
}

std::optional<std::string> LogEntry::ObjectNamedBy(std::string_view bytes) {
  const std::optional<LogEntry> entry =
      bytes.size() < kLongestReference ? Decode(bytes) : std::nullopt;
  if (!entry || !entry->message.has_object()) return std::nullopt;
  return entry->message.object();
}

bool AddNewName(std::string_view name, Batch& links) {
  const size_t next = links.names.size();
  return IdFault(name) == nullptr && links.names.Intern(name) == next;
}

}  // namespace linkrec

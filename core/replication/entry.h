// What a log's entries hold.
//
// An entry starts with its format as a varint. In format 2 there follows an internal::Entry, with
// its length in front as a varint, and then what may be too large for a message: the bytes of a new
// model, or the edits of an EditLinks command as LinkBlocks, each with its length in front.
// format1_entry.h describes format 1.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/engine/command.h"
#include "core/replication/log.h"
#include "linkrec/internal/log.pb.h"

namespace linkrec {

struct LogEntry {
  // Makes an entry with a random id, and no kind yet.
  static LogEntry New();
  // The id is the same for all commands of one request that has a request id.
  static LogEntry Of(Command command);

  // Returns nothing if the bytes are malformed, or hold anything that this version does not know.
  static std::optional<LogEntry> Decode(std::string_view bytes);
  // Returns the name of the object that stands for a large entry, and nothing for any other entry.
  static std::optional<std::string> ObjectNamedBy(std::string_view bytes);

  // Returns nothing if `format` cannot express the entry.
  std::optional<std::string> Encode() const;

  // The entry must be a command.
  Command TakeCommand() { return {std::move(*message.mutable_command()), std::move(links)}; }

  uint64_t format = kLogFormat;
  internal::Entry message;
  Batch links;             // These belong to an EditLinks command.
  std::string model_body;  // This belongs to a NewModel.
};

// Gives a name that was read from an entry the batch's next number. Returns false if the name is no
// valid id, or the batch has it already.
bool AddNewName(std::string_view name, Batch& links);

}  // namespace linkrec

// The log entries of format 1. They are read from logs that an earlier version has written, and are
// written for as long as replicas of that version share the log.
//
// Numbers are varints, strings and lists have their length in front, and a time is its offset from
// kNoTime. After the 1 that starts it, an entry has its id, its kind, and that kind's fields:
//
//   0  object       name
//   1  command      graph, action, and that action's fields
//   2  new model    graph key, a v1::ModelInfo as a string, the model's bytes as a string
//   3  model choice graph key, version
//   4  checkpoint
//   5  no change
//
// The actions are:
//
//   0  create graph 1 if undirected
//   1  delete graph
//   2  edit links   names; edits, each source, target and time; 0, or for an import 2 if it is
//                   undirected and 1 if not
//   3  edit rules   edits, each kind, node, other, until, and 1 to undo
//   4  delete nodes names

#pragma once

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/replication/entry.h"

namespace linkrec {

// The reader is past the entry's first byte. Returns nothing if the rest is malformed.
std::optional<LogEntry> DecodeFormat1Entry(ByteReader reader);

// Leaves out a command's time, request key and hash key, for which the format has no room. Returns
// nothing for a new model, and for a kind of command that came later.
std::optional<std::string> EncodeFormat1Entry(const LogEntry& entry);

}  // namespace linkrec

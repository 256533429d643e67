#pragma once

// What a log's entries hold.
//
// Numbers are varints, and strings have their length in front. An entry is the layout's version
// (1), its id, the index of its kind in Change::What, and then the fields of that kind in the order
// of their declarations. A list starts with its length. A time is its offset from kNoTime.

#include <optional>
#include <string>
#include <variant>

#include "core/engine/command.h"
#include "core/graph/catalog.h"

namespace linkrec {

// The entry is too large for the log, and is this object.
struct Elsewhere {
  std::string object;
};

struct NewModel {
  GraphKey graph = 0;
  std::string info;  // a ModelInfo
  std::string body;
};

struct ModelChoice {
  GraphKey graph = 0;
  uint64_t version = 0;
};

// Has each replica keep its contents for a while.
struct MakeCheckpoint {};

struct Nothing {};

struct Change {
  // The order of the alternatives, here and in Command, is stored.
  using What = std::variant<Elsewhere, Command, NewModel, ModelChoice, MakeCheckpoint, Nothing>;

  std::string Encode() const;
  // Nothing if the bytes are malformed, or of a later layout.
  static std::optional<Change> Decode(std::string_view bytes);
  // The object of an entry that is Elsewhere. Quick for any other.
  static std::optional<std::string> ObjectNamedBy(std::string_view bytes);

  std::string id;
  What what;
};

}  // namespace linkrec

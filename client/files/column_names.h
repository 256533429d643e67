// What the name of a column says. Names are compared by their words: `FromNodeId`, `fromnodeid` and
// `from_node_id` are the same three.

#pragma once

#include <optional>

#include "client/files/row_splitter.h"

namespace linkrec {

// Returns true if the word is in the list, which has a space between its words.
bool IsAmong(std::string_view word, std::string_view list);
bool IsAmongInAnyCase(std::string_view word, std::string_view list);
bool HasWord(std::string_view name, std::string_view list);

// Says how much a cell looks like a column's name. Examples are "u17", "fan", "user" and "user_id".
enum class Likeness { kValue, kWord, kKnownWord, kName };
Likeness LikenessOf(std::string_view cell);
bool HasName(const Cells& cells);

using Ends = std::vector<std::pair<size_t, size_t>>;

// These pairs of columns fit best as source and target. With several, the user has to choose.
// With a `value_name`, the target is the column of that name, or else the one called "value".
Ends UsualEnds(const Cells& names, const std::string& value_name = "");

// These columns fit best as the ids of a table of accounts. With several, the user has to choose.
std::vector<size_t> UsualIds(const Cells& names);

// Returns the column whose name says that it holds the time when a link was made.
std::optional<size_t> UsualTime(const Cells& names);

// Returns the column that a flag gives by its number, or by its name in upper or lower case.
std::optional<size_t> FindColumn(const Cells& names, const std::string& flag);

// Returns what messages and flags call a column: its name, or else its number.
std::string LabelOf(const Cells& names, size_t column);
std::string FlagOf(const Cells& names, size_t column);

// Returns the first dozen names for a message, each after a space.
std::string LabelsOf(const Cells& names);

}  // namespace linkrec

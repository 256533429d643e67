// What the name of a column says. Names are compared by their words: `FromNodeId`, `fromnodeid` and
// `from_node_id` are the same three.

#pragma once

#include <optional>

#include "client/files/row_splitter.h"

namespace linkrec {

// A list is words with a space between them.
bool IsAmong(std::string_view word, std::string_view list);
bool IsAmongInAnyCase(std::string_view word, std::string_view list);
bool HasWord(std::string_view name, std::string_view list);

// How much a cell looks like the name of a column, as "u17", "fan", "user" and "user_id" do.
enum class Likeness { kValue, kWord, kKnownWord, kName };
Likeness LikenessOf(std::string_view cell);
bool HasName(const Cells& cells);

// The pairs of columns that fit best as source and target. More than one is a doubt.
using Ends = std::vector<std::pair<size_t, size_t>>;
Ends UsualEnds(const Cells& names);

// The column that says when a link was made.
std::optional<size_t> UsualTime(const Cells& names);

// The column that a flag gives by its name, in any case, or by its number.
std::optional<size_t> FindColumn(const Cells& names, const std::string& flag);

// How a message and a flag call a column: by its name, or else by its number.
std::string LabelOf(const Cells& names, size_t column);
std::string FlagOf(const Cells& names, size_t column);

}  // namespace linkrec

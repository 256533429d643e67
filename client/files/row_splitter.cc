#include "client/files/row_splitter.h"

#include <csv.h>

#include <algorithm>
#include <optional>

namespace linkrec {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

bool IsBlank(char c) { return c == ' ' || c == '\t'; }

// Empty cells beyond the limit do not count, since a spreadsheet can pad its rows with thousands.
void AddCell(std::string_view cell, char separator, Cells& cells) {
  if (cell.empty() ? separator != ' ' && cells.size() < kMaxColumns : cells.size() <= kMaxColumns)
    cells.emplace_back(cell);
}

// Returns whether the row is complete, or nothing if CSV_STRICT meets a quote inside a cell.
std::optional<bool> SplitQuoted(std::string text, char separator, int mode, Cells& cells) {
  struct Row {
    Cells& cells;
    char separator;
    bool closed = false;
  } row{cells, separator};
  const auto add_cell = [](void* cell, size_t size, void* out) {
    const Row& to = *static_cast<Row*>(out);
    AddCell({static_cast<const char*>(cell), size}, to.separator, to.cells);
  };
  const auto end_row = [](int /*terminator*/, void* out) { static_cast<Row*>(out)->closed = true; };
  if (separator == ' ') std::ranges::replace(text, '\t', ' ');
  text += '\n';  // This ends the row unless it is inside quotes.
  cells.clear();
  csv_parser parser;
  csv_init(&parser, mode);
  csv_set_delim(&parser, separator);
  const size_t parsed = csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &row);
  csv_free(&parser);
  return parsed == text.size() ? std::optional(row.closed) : std::nullopt;
}

}  // namespace

std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && (IsBlank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(IsBlank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (IsBlank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(IsBlank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

bool RowSplitter::Split(std::string_view text, Cells& cells) const {
  if (!literal && text.find('"') != text.npos) {
    if (SplitQuoted(std::string(text), separator, 0, cells) == true) return true;
    if (text.find('\n') != text.npos) return false;
    // A line that is not strict CSV, such as `"Best" friend`, is from a program that never quotes.
    if (SplitQuoted(std::string(text), separator, CSV_STRICT, cells).has_value()) return false;
  }
  cells.clear();
  for (size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    const auto ends = [by = separator](char c) { return c == by || (by == ' ' && c == '\t'); };
    end = std::find_if(text.begin() + begin, text.end(), ends) - text.begin();
    const std::string_view cell = text.substr(begin, end - begin);
    AddCell(literal ? cell : Trimmed(cell), separator, cells);
  }
  return true;
}

size_t FilledWidth(const Cells& cells) {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

}  // namespace linkrec

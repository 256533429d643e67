#include "client/files/row_splitter.h"

#include <csv.h>

#include <algorithm>

namespace linkrec {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

bool IsBlank(char c) { return c == ' ' || c == '\t'; }

// Empty cells beyond the limit do not count, since a spreadsheet can pad its rows with thousands.
void AddCell(std::string_view cell, char separator, Cells& cells) {
  if (cell.empty() ? separator != ' ' && cells.size() < kMaxColumns : cells.size() <= kMaxColumns)
    cells.emplace_back(cell);
}

bool SplitQuoted(std::string_view text, char separator, Cells& cells) {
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
  csv_parser parser;
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_parse(&parser, text.data(), text.size(), add_cell, nullptr, &row);
  // This ends the row unless it is inside quotes.
  csv_parse(&parser, "\n", 1, add_cell, end_row, &row);
  csv_free(&parser);
  return row.closed;
}

// Whether no quote stands in the middle of a cell.
bool IsStrictCsv(std::string_view text, char separator) {
  csv_parser parser;
  csv_init(&parser, CSV_STRICT);
  csv_set_delim(&parser, separator);
  const bool strict =
      csv_parse(&parser, text.data(), text.size(), nullptr, nullptr, nullptr) == text.size();
  csv_free(&parser);
  return strict;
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
  cells.clear();
  const bool by_blanks = separator == ' ';
  // NetworkX puts a link's attributes last, in braces.
  if (by_blanks && text.ends_with('}')) text = text.substr(0, text.find(" {"));
  bool closed = true;
  bool plain = literal || text.find('"') == std::string_view::npos;
  if (!plain) {
    std::string spaced(text);
    if (by_blanks) std::ranges::replace(spaced, '\t', ' ');
    closed = SplitQuoted(spaced, separator, cells);
    // As in `"Best" friend`: a program that does not quote wrote this line.
    plain = !closed && text.find('\n') == std::string_view::npos && !IsStrictCsv(spaced, separator);
  }
  if (plain) {
    cells.clear();
    closed = true;
    for (size_t begin = 0, end = 0; end <= text.size(); ++end) {
      if (end < text.size() && (by_blanks ? !IsBlank(text[end]) : text[end] != separator)) continue;
      const std::string_view cell = text.substr(begin, end - begin);
      AddCell(literal ? cell : Trimmed(cell), separator, cells);
      begin = end + 1;
    }
  }
  return closed;
}

size_t FilledWidth(const Cells& cells) {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

}  // namespace linkrec

#include "client/files/row_splitter.h"

#include <csv.h>

#include "absl/strings/str_split.h"

namespace linkrec {
namespace {

char SeparatorOf(std::string_view row) {
  if (row.find('\t') != std::string_view::npos) return '\t';
  return row.find(',') != std::string_view::npos ? ',' : ' ';
}

bool SplitQuoted(std::string_view line, char separator, std::vector<std::string>& cells) {
  const auto add_cell = [](void* text, size_t size, void* out) {
    static_cast<std::vector<std::string>*>(out)->emplace_back(
        std::string_view(static_cast<const char*>(text), size));
  };
  csv_parser parser;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, separator);
  const bool ok =
      csv_parse(&parser, line.data(), line.size(), add_cell, nullptr, &cells) == line.size() &&
      csv_fini(&parser, add_cell, nullptr, &cells) == 0;
  csv_free(&parser);
  return ok;
}

}  // namespace

RowSplitter::RowSplitter(std::string_view first_row) : separator_(SeparatorOf(first_row)) {}

bool RowSplitter::Split(std::string_view line, std::vector<std::string>& cells) const {
  cells.clear();
  if (separator_ == '\t') {
    for (const auto cell : absl::StrSplit(absl::string_view(line.data(), line.size()), '\t')) {
      cells.emplace_back(cell);
    }
    return true;
  }
  if (!SplitQuoted(line, separator_, cells)) return false;
  if (separator_ == ' ') std::erase(cells, "");
  return true;
}

}  // namespace linkrec

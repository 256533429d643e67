#include "client/files/aligned_rows.h"

#include <algorithm>

#include "client/files/row_source.h"
#include "core/base/text.h"
#include "nlohmann/json.hpp"

namespace linkrec {
namespace {

// Returns the length of the JSON string that the text starts with.
size_t QuotedLength(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

// Returns false if a quoted cell is malformed.
bool SplitAligned(std::string_view line, Cells& cells) {
  cells.clear();
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  while (!line.empty() && cells.size() <= kMaxColumns) {
    line.remove_prefix(line.find_first_not_of(' '));
    const bool quoted = line.starts_with('"');
    const std::string_view cell = line.substr(0, quoted ? QuotedLength(line) : line.find("  "));
    line.remove_prefix(cell.size());
    if (quoted) {
      const auto text = nlohmann::json::parse(cell, nullptr, /*allow_exceptions=*/false);
      if (!text.is_string()) return false;
      cells.push_back(text.get<std::string>());
    } else {
      cells.emplace_back(cell == "-" ? "" : cell);
    }
  }
  return true;
}

class AlignedRows : public RowSource {
 public:
  AlignedRows(TextFile& file, Cells header) : file_(file) {
    format = "linkrec's table";
    names = std::move(header);
    names_line = file.line_number() + 1;
    literal = true;
  }

  absl::StatusOr<bool> Next(Row& row) override {
    bool split = true;
    do {
      LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
      if (!line) return false;
      row.line = file_.line_number();
      if (line->size() > kMaxRowBytes) return file_.Fault(row.line, kRowTooLong);
      split = SplitAligned(*line, row.cells);
    } while (split && (row.cells.empty() || row.cells == names));
    if (!split || row.cells.size() != names.size()) {
      row.fault = fmt::format("does not have {} cells with two spaces between them, and - if empty",
                              names.size());
    }
    return true;
  }

 private:
  TextFile& file_;
};

}  // namespace

std::string AlignedText(const std::string& text) {
  const bool plain = text != "-" && text.find_first_of("\" ") != 0 && !text.ends_with(' ') &&
                     text.find("  ") == std::string::npos && Printable(text) == text;
  return plain ? text : Printable(nlohmann::json(text).dump());
}

OpenedRows OpenAlignedRows(TextFile& file, const Lines& first, const FileOptions& options) {
  Cells header;
  const bool own = !options.own_headers.empty() && !first.empty() &&
                   SplitAligned(first[0], header) &&
                   std::ranges::count(options.own_headers, header) > 0;
  return own ? std::make_unique<AlignedRows>(file, std::move(header)) : nullptr;
}

}  // namespace linkrec

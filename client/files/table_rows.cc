#include <algorithm>

#include "absl/strings/match.h"
#include "client/files/row_source.h"
#include "client/files/table_layout.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

// What psql, mysql and Markdown draw around a table.
bool IsDecoration(std::string_view line) {
  line = Trimmed(line);
  if (line.starts_with('(')) return line.ends_with(" rows)") || line == "(1 row)";
  if (line.find(" in set (") != line.npos && line.ends_with(" sec)")) return true;
  return line.find_first_not_of("-+|: ") == line.npos && line.find("--") != line.npos;
}

class TableRows : public RowSource {
 public:
  TableRows(TextFile& file, TableLayout layout) : file_(file), layout_(std::move(layout)) {
    description = layout_.description;
    undirected = layout_.undirected;
    literal = layout_.splitter.literal;
  }

  absl::StatusOr<bool> Next(RawRow& row) override {
    while (true) {
      LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
      if (!line) return false;
      if (line->size() > kMaxRowBytes) return file_.Fault(file_.line_number(), kRowTooLong);
      if (layout_.IsComment(*line)) {
        // Those at the top are usual, and not worth a word.
        if (row.line > 0 || !layout_.header.empty()) ++skipped_comments;
        continue;
      }
      if (!literal && IsDecoration(*line)) continue;
      const size_t first_line = file_.line_number();
      if (!layout_.splitter.Split(*line, cells_)) LINKREC_RETURN_IF_ERROR(ReadOn(*line));
      if (cells_.size() > kMaxColumns) return file_.Fault(first_line, kRowTooWide);
      if (IsFiller()) continue;
      row.line = first_line;
      Fill(row);
      return true;
    }
  }

 private:
  // Quoted text hardly ever has tabs, so such a line is being swallowed by a stray quote.
  bool IsWholeTabRow(std::string_view line) const {
    return layout_.splitter.separator == '\t' &&
           static_cast<size_t>(std::ranges::count(line, '\t')) + 1 == layout_.width;
  }

  // Adds lines until the quotes close.
  absl::Status ReadOn(std::string_view start) {
    const size_t first_line = file_.line_number();
    std::string text(start);
    // Only a line with an odd number of quotes can close them.
    for (bool may_close = false; !may_close || !layout_.splitter.Split(text, cells_);) {
      LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
      if (!line || IsWholeTabRow(*line) || text.size() + line->size() > kMaxRowBytes ||
          (may_close && ++reopenings_ > 100)) {
        return file_.Fault(first_line, "opens a quote that is never closed");
      }
      (text += '\n') += *line;
      may_close = std::ranges::count(*line, '"') % 2 == 1;
    }
    reopenings_ = 0;
    return absl::OkStatus();
  }

  // An empty row, or the header again where files were joined.
  bool IsFiller() const {
    if (cells_ == layout_.header && (!literal || cells_.size() > 2)) return true;
    return literal && cells_.size() == 1 ? Trimmed(cells_[0]).empty() : FilledWidth(cells_) == 0;
  }

  void Fill(RawRow& row) const {
    const Columns& columns = layout_.columns;
    if (FilledWidth(cells_) > layout_.width ||
        cells_.size() <= std::max(columns.source, columns.target)) {
      row.fault = fmt::format("has {} column{} instead of {}", cells_.size(),
                              cells_.size() == 1 ? "" : "s", layout_.width);
      return;
    }
    row.source = cells_[columns.source];
    row.target = cells_[columns.target];
    row.time =
        columns.time && *columns.time < cells_.size() ? cells_[*columns.time] : std::string_view();
    if (const auto type = layout_.direction_column;
        type && *type < cells_.size() &&
        absl::EqualsIgnoreCase(cells_[*type], undirected == true ? "directed" : "undirected")) {
      row.fault = "mixes directed and undirected links, which one graph cannot hold";
    }
  }

  TextFile& file_;
  const TableLayout layout_;
  Cells cells_;
  int reopenings_ = 0;  // of quotes within one row, each of which costs another split
};

}  // namespace

OpenedRows OpenTable(TextFile& file, const Lines& first, const FileOptions& options) {
  LINKREC_ASSIGN_OR_RETURN(TableLayout layout, FindLayout(file, first, options));
  for (size_t i = 0; i < layout.lines_before_data; ++i)
    LINKREC_RETURN_IF_ERROR(file.Next().status());
  return std::make_unique<TableRows>(file, std::move(layout));
}

}  // namespace linkrec

#include "client/files/edge_reader.h"

#include "client/files/times.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {

absl::StatusOr<EdgeReader> EdgeReader::Open(const std::string& path, ColumnFlags flags) {
  LINKREC_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(path));
  return EdgeReader(std::move(lines), std::move(flags));
}

absl::StatusOr<std::optional<EdgeRow>> EdgeReader::Next() {
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const auto line, lines_.Next());
    if (!line) return std::nullopt;
    // Below the first row, a line that starts with # is a link whose source does.
    if (line->find_first_not_of(' ') == std::string_view::npos ||
        (!splitter_ && line->starts_with('#')))
      continue;
    if (!splitter_) splitter_.emplace(*line);
    if (!splitter_->Split(*line, cells_)) return lines_.Fault("has a stray or unclosed quote");
    if (!columns_) {
      const absl::StatusOr<Columns> columns = FindColumns(cells_, flags_);
      if (!columns.ok()) return lines_.Fault(MessageOf(columns.status()));
      columns_ = *columns;
      width_ = cells_.size();
      if (columns_->has_header) continue;
    }
    return RowOfCells();
  }
}

absl::StatusOr<EdgeRow> EdgeReader::RowOfCells() const {
  if (cells_.size() > width_ || cells_.size() <= std::max(columns_->source, columns_->target)) {
    return lines_.Fault(
        fmt::format("has {} columns where the first row has {}", cells_.size(), width_));
  }
  EdgeRow row{cells_[columns_->source], cells_[columns_->target]};
  for (const std::string_view id : {row.source, row.target}) {
    if (const char* fault = IdFault(id)) {
      return lines_.Fault(fmt::format("the id {} {}", Quoted(id), fault));
    }
  }
  if (columns_->time && *columns_->time < cells_.size() && !cells_[*columns_->time].empty()) {
    row.time = ParseTime(cells_[*columns_->time]);
    if (!row.time) {
      return lines_.Fault(
          fmt::format("the time {} is neither Unix seconds nor a date like 2024-05-17",
                      Quoted(cells_[*columns_->time])));
    }
  }
  return row;
}

}  // namespace linkrec

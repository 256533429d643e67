#include "client/files/row_reader.h"

#include <algorithm>
#include <utility>

#include "client/files/cell_values.h"
#include "client/files/column_names.h"

namespace linkrec {
namespace {

// The format is worked out from this many lines, and the columns from as many rows.
constexpr size_t kSampleSize = 300;
constexpr size_t kMostFaultsShown = 5;

OpenedRows OpenRows(TextFile& file, const FileOptions& options) {
  LINKREC_RETURN_IF_ERROR(RefuseForeign(file, ""));
  for (uint64_t i = 0; i < options.skip_lines; ++i) {
    LINKREC_ASSIGN_OR_RETURN(const auto skipped, file.Next());
    if (!skipped) break;
  }
  LINKREC_ASSIGN_OR_RETURN(const Lines* first, file.Peek(kSampleSize));
  if (options.LinesAreIds()) return OpenTable(file, *first, options);
  OpenedRows rows = OpenAdjacencyList(file, options);
  if (*rows == nullptr) rows = OpenAlignedRows(file, *first, options);
  if (*rows == nullptr) rows = OpenKeyedRows(file, *first);
  if (*rows == nullptr) rows = OpenMatrixMarket(file, *first);
  if (!rows.ok() || *rows != nullptr) return rows;
  // Whoever names the separator knows that it is a table, however its first id starts.
  if (options.separator.empty()) LINKREC_RETURN_IF_ERROR(RefuseForeign(file, StartOfText(*first)));
  return OpenTable(file, *first, options);
}

}  // namespace

absl::Status RowReader::Open(const std::string& path, const FileOptions& options) {
  options_ = options;
  LINKREC_RETURN_IF_ERROR(file_->Open(path, options.encoding));
  LINKREC_ASSIGN_OR_RETURN(source_, OpenRows(*file_, options));
  for (size_t bytes = 0; sample_.size() < kSampleSize && bytes < kMaxRowBytes; row_ = {}) {
    LINKREC_ASSIGN_OR_RETURN(const bool more, source_->Next(row_));
    if (!more) break;
    for (const std::string& cell : sample_.emplace_back(row_).cells) bytes += cell.size();
  }
  for (const Cells& own : options.own_headers)
    source_->literal |= source_->keyed && std::ranges::is_permutation(own, source_->names);
  return absl::OkStatus();
}

absl::Status RowReader::RefuseEmpty() const {
  if (!file_->head().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("there is nothing to import: " + file_->name() + " is empty");
}

absl::Status RowReader::AskAboutColumns(const std::string& question) const {
  if (question.empty()) return absl::OkStatus();
  const bool by_row = source_->names_line == 0 && !sample_.empty();
  return file_->Fault(by_row ? sample_[0].line : source_->names_line, question);
}

absl::StatusOr<bool> RowReader::Next(const Columns& columns,
                                     absl::FunctionRef<std::string()> convert) {
  while (true) {
    if (sample_.empty()) {
      row_.fault.clear();
      LINKREC_ASSIGN_OR_RETURN(const bool more, source_->Next(row_));
      if (!more) break;
    } else {
      row_ = std::move(sample_.front());
      sample_.pop_front();
    }
    std::string fault = FaultOfShape(columns);
    if (fault.empty() && !columns.Selects(row_)) {
      ++unselected_rows_;
      continue;
    }
    if (fault.empty()) fault = convert();
    if (fault.empty()) {
      ++good_rows_;
      return true;
    }
    absl::Status bad = file_->Fault(row_.line, fault);
    if (!options_.skip_bad_rows) return bad;
    if (++bad_rows_ <= kMostFaultsShown) first_faults_.emplace_back(MessageOf(bad));
  }
  if (bad_rows_ == 0 || good_rows_ > 0) return false;
  return absl::InvalidArgumentError("every row is bad, starting with " + first_faults_[0]);
}

std::string RowReader::FaultOfShape(const Columns& columns) const {
  const size_t size = row_.cells.size();
  const size_t width = std::max(columns.width, source_->names.size());
  if (!row_.fault.empty() ||
      (FilledWidth(row_.cells) <= width && size > std::max(columns.source, columns.target)))
    return row_.fault;
  return fmt::format("has {} column{} instead of {}{}", size, size == 1 ? "" : "s", width,
                     size == 1 ? "; if another character separates them, give --separator" : "");
}

std::string RowReader::FaultOfIdIn(size_t column) const {
  if (std::ranges::count(row_.not_ids, column) > 0)
    return "has neither text nor a whole number as " + LabelOf(source_->names, column);
  return FaultOfId(row_[column], source_->literal || options_.exact_ids);
}

std::string RowReader::TimeFormat() const {
  return source_->literal && options_.time_format.empty() ? "seconds" : options_.time_format;
}

std::vector<std::string> RowReader::Remarks(const std::string& uses, size_t width,
                                            absl::FunctionRef<bool(size_t)> is_used) const {
  const Cells& names = source_->names;
  std::string summary = fmt::format("{}: {}{}, {}", file_->name(), source_->format,
                                    names.empty() ? ", no header" : "", uses);
  const char* before = "; ignored ";
  for (size_t i = 0; i < std::max(width, names.size()); ++i) {
    if (!is_used(i)) summary += std::exchange(before, ", ") + LabelOf(names, i);
  }
  std::vector<std::string> remarks = {summary + (source_->literal ? "; ids taken exactly" : "")};
  for (const std::string& fault : first_faults_) remarks.push_back("skipped " + fault);
  const auto count = [&](uint64_t rows, const char* what) {
    if (rows > 0) remarks.push_back(fmt::format("{}: {}: {}", file_->name(), what, rows));
  };
  count(bad_rows_ - first_faults_.size(), "further bad rows skipped");
  count(unselected_rows_, "rows left out by --where");
  count(source_->skipped_comments, "lines taken for comments");
  return remarks;
}

}  // namespace linkrec

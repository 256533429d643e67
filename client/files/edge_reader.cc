#include "client/files/edge_reader.h"

#include <algorithm>
#include <array>

#include "client/files/id_faults.h"
#include "client/files/times.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// The format is worked out from this many lines.
constexpr size_t kSampleLines = 300;
constexpr size_t kMostFaultsShown = 5;

bool IsMissing(std::string_view time) {
  constexpr std::array<std::string_view, 9> kWords = {"",    "NULL", "null", "\\N", "NA",
                                                      "N/A", "NaN",  "NaT",  "None"};
  return std::ranges::count(kWords, time) > 0;
}

OpenedRows OpenRows(TextFile& file, const FileOptions& options) {
  LINKREC_RETURN_IF_ERROR(RefuseForeignBytes(file));
  for (uint64_t i = 0; i < options.skip_lines; ++i) {
    LINKREC_ASSIGN_OR_RETURN(const auto skipped, file.Next());
    if (!skipped) break;
  }
  LINKREC_ASSIGN_OR_RETURN(const Lines* first, file.Peek(kSampleLines));
  if (options.adjacency_list || file.name().ends_with(".adjlist") ||
      file.name().ends_with(".adjlist.gz")) {
    return OpenAdjacencyList(file);
  }
  if (IsMatrixMarket(*first)) return OpenMatrixMarket(file, *first);
  if (IsJsonLines(*first)) return OpenJsonLines(file, *first, options);
  // Whoever names the separator knows that it is a table, however its first id starts.
  if (options.separator.empty()) LINKREC_RETURN_IF_ERROR(RefuseForeignText(file, *first));
  return OpenTable(file, *first, options);
}

}  // namespace

absl::StatusOr<EdgeReader> EdgeReader::Open(const std::string& path, const FileOptions& options) {
  if (options.header && options.no_header) {
    return absl::InvalidArgumentError("--header and --no-header exclude each other");
  }
  if (!IsTimeFormat(options.time_format)) {
    return absl::InvalidArgumentError(
        "--time-format is seconds, milliseconds, spreadsheet, or a pattern such as %d/%m/%Y");
  }
  LINKREC_ASSIGN_OR_RETURN(TextFile opened, TextFile::Open(path, options.encoding));
  auto file = std::make_unique<TextFile>(std::move(opened));
  LINKREC_ASSIGN_OR_RETURN(auto rows, OpenRows(*file, options));
  return EdgeReader(std::move(file), std::move(rows), options);
}

absl::StatusOr<std::optional<EdgeRow>> EdgeReader::Next() {
  while (true) {
    raw_.fault.clear();
    LINKREC_ASSIGN_OR_RETURN(const bool more, rows_->Next(raw_));
    if (!more) return std::nullopt;
    EdgeRow row;
    const std::string fault = raw_.fault.empty() ? Convert(row) : raw_.fault;
    if (fault.empty()) return row;
    absl::Status bad = file_->Fault(raw_.line, fault);
    if (!options_.skip_bad_rows) return bad;
    if (++bad_rows_ <= kMostFaultsShown)
      first_faults_.push_back(fmt::format("skipped {}", MessageOf(bad)));
  }
}

std::string EdgeReader::Convert(EdgeRow& row) const {
  row = {raw_.source, raw_.target};
  for (const std::string_view id : {row.source, row.target}) {
    if (std::string fault = FaultOfId(id, rows_->literal || options_.exact_ids); !fault.empty())
      return fault;
  }
  if (IsMissing(raw_.time)) return "";
  absl::StatusOr<int64_t> time = ParseTime(raw_.time, options_.time_format);
  if (!time.ok() && rows_->literal && options_.time_format.empty()) {
    if (const auto seconds = ParseTime(raw_.time, "seconds"); seconds.ok()) time = seconds;
  }
  if (!time.ok()) return fmt::format("the time {} {}", Quoted(raw_.time), MessageOf(time.status()));
  row.time = *time;
  return "";
}

std::vector<std::string> EdgeReader::Remarks() const {
  std::vector<std::string> remarks = first_faults_;
  if (bad_rows_ > first_faults_.size()) {
    remarks.push_back(fmt::format("skipped {} more bad rows of {}",
                                  bad_rows_ - first_faults_.size(), file_->name()));
  }
  if (rows_->skipped_comments > 0) {
    remarks.push_back(fmt::format("took {} of the lines between the links of {} for comments",
                                  rows_->skipped_comments, file_->name()));
  }
  return remarks;
}

}  // namespace linkrec

#include "client/files/edge_reader.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "client/files/cell_values.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// The format is worked out from this many lines, and the columns from as many rows.
constexpr size_t kSampleSize = 300;
constexpr size_t kMostFaultsShown = 5;

bool SaysUndirected(std::string_view type) { return IsAmongInAnyCase(type, "undirected"); }

OpenedRows OpenRows(TextFile& file, const FileOptions& options) {
  LINKREC_RETURN_IF_ERROR(RefuseForeign(file, ""));
  for (uint64_t i = 0; i < options.skip_lines; ++i) {
    LINKREC_ASSIGN_OR_RETURN(const auto skipped, file.Next());
    if (!skipped) break;
  }
  LINKREC_ASSIGN_OR_RETURN(const Lines* first, file.Peek(kSampleSize));
  if (options.LinesAreIds()) return OpenTable(file, *first, options);
  OpenedRows rows = OpenAdjacencyList(file, options);
  if (*rows == nullptr) rows = OpenKeyedRows(file, *first);
  if (*rows == nullptr) rows = OpenMatrixMarket(file, *first);
  if (!rows.ok() || *rows != nullptr) return rows;
  // Whoever names the separator knows that it is a table, however its first id starts.
  if (options.separator.empty()) LINKREC_RETURN_IF_ERROR(RefuseForeign(file, StartOfText(*first)));
  return OpenTable(file, *first, options);
}

}  // namespace

absl::StatusOr<EdgeReader> EdgeReader::Open(const std::string& path, const FileOptions& options) {
  EdgeReader reader(options);
  LINKREC_RETURN_IF_ERROR(reader.file_->Open(path, options.encoding));
  LINKREC_RETURN_IF_ERROR(reader.Start());
  return reader;
}

absl::Status EdgeReader::Start() {
  LINKREC_ASSIGN_OR_RETURN(rows_, OpenRows(*file_, options_));
  for (size_t bytes = 0; sample_.size() < kSampleSize && bytes < kMaxRowBytes; row_ = {}) {
    LINKREC_ASSIGN_OR_RETURN(const bool more, rows_->Next(row_));
    if (!more) break;
    for (const std::string& cell : sample_.emplace_back(row_).cells) bytes += cell.size();
  }
  const std::string question = columns_.Choose(*rows_, sample_, options_);
  if (columns_.direction) rows_->undirected = SaysUndirected(sample_[0][*columns_.direction]);
  if (question.empty()) return absl::OkStatus();
  const bool by_row = rows_->names_line == 0 && !sample_.empty();
  return file_->Fault(by_row ? sample_[0].line : rows_->names_line, question);
}

absl::StatusOr<std::optional<EdgeRow>> EdgeReader::Next() {
  while (true) {
    if (sample_.empty()) {
      row_.fault.clear();
      LINKREC_ASSIGN_OR_RETURN(const bool more, rows_->Next(row_));
      if (!more) break;
    } else {
      row_ = std::move(sample_.front());
      sample_.pop_front();
    }
    EdgeRow edge;
    std::string fault = FaultOfShape();
    if (fault.empty() && !columns_.Selects(row_)) {
      ++unselected_rows_;
      continue;
    }
    if (fault.empty()) fault = Convert(edge);
    if (!fault.empty()) {
      absl::Status bad = file_->Fault(row_.line, fault);
      if (!options_.skip_bad_rows) return bad;
      if (++bad_rows_ <= kMostFaultsShown) first_faults_.emplace_back(MessageOf(bad));
      continue;
    }
    ++good_rows_;
    if (options_.use == RowUse::kQuery) return edge;
    if (rows_->names.empty() && !rows_->literal && !options_.no_header)
      doubts_.CompareWithFirst(row_, columns_, options_.id_list);
    const std::string question = doubts_.AboutRow(row_, rows_->names, columns_, options_);
    if (question.empty()) return edge;
    return file_->Fault(row_.line, question);
  }
  if (bad_rows_ > 0 && good_rows_ == 0)
    return absl::InvalidArgumentError("every row is bad, starting with " + first_faults_[0]);
  const std::string question = doubts_.AboutFirstRow(options_.id_list);
  if (question.empty()) return std::nullopt;
  return file_->Fault(doubts_.first_line(), question);
}

std::string EdgeReader::FaultOfShape() const {
  const size_t size = row_.cells.size();
  const size_t width = std::max(columns_.width, rows_->names.size());
  if (!row_.fault.empty() ||
      (FilledWidth(row_.cells) <= width && size > std::max(columns_.source, columns_.target)))
    return row_.fault;
  return fmt::format("has {} column{} instead of {}{}", size, size == 1 ? "" : "s", width,
                     size == 1 ? "; if another character separates them, give --separator" : "");
}

std::string EdgeReader::Convert(EdgeRow& edge) const {
  for (const size_t column : {columns_.source, columns_.target}) {
    if (std::ranges::count(row_.not_ids, column) > 0)
      return "has neither text nor a whole number as " + LabelOf(rows_->names, column);
    std::string fault = FaultOfId(row_[column], rows_->literal || options_.exact_ids);
    // In a list, --exact-ids alone would make an id of every line, including the header.
    if (options_.id_list && fault.ends_with("--exact-ids"))
      fault += fmt::format(" --column {}", column + 1);
    if (!fault.empty()) return fault;
  }
  edge = {row_[columns_.source], options_.id_list ? "" : row_[columns_.target]};
  const std::string_view type = columns_.direction ? row_[*columns_.direction] : "";
  if (!type.empty() && SaysUndirected(type) != rows_->undirected)
    return "mixes directed and undirected links, which one graph cannot hold";
  const std::string_view text = columns_.time ? row_[*columns_.time] : "";
  if (IsMissing(text)) return "";
  absl::StatusOr<int64_t> time = ParseTime(text, options_.time_format);
  if (!time.ok() && rows_->literal && options_.time_format.empty() && NumberIn(text))
    time = ParseTime(text, "seconds");
  if (!time.ok()) return fmt::format("the time {} {}", Quoted(text), MessageOf(time.status()));
  if (options_.use == RowUse::kLinks && *time > std::time(nullptr) + kMaxSecondsAhead)
    return "the time " + Quoted(text) + " is more than a day ahead of this computer's clock";
  edge.time = *time;
  return "";
}

std::vector<std::string> EdgeReader::Remarks() const {
  const Cells& names = rows_->names;
  const auto label = [&](size_t column) { return LabelOf(names, column); };
  std::string summary = file_->name() + ": " + rows_->format + (names.empty() ? ", no header" : "");
  summary += (options_.id_list ? ", ids " : ", source ") + label(columns_.source);
  if (!options_.id_list) summary += ", target " + label(columns_.target);
  if (!options_.id_list) summary += columns_.time ? ", time " + label(*columns_.time) : ", no time";
  const char* before = "; ignored ";
  for (size_t i = 0; i < std::max(columns_.width, names.size()); ++i) {
    if (!columns_.IsUsed(i)) summary += std::exchange(before, ", ") + label(i);
  }
  std::vector<std::string> remarks = {summary + (rows_->literal ? "; ids taken exactly" : "")};
  for (const std::string& fault : first_faults_) remarks.push_back("skipped " + fault);
  const auto count = [&](uint64_t rows, const char* what) {
    if (rows > 0) remarks.push_back(fmt::format("{}: {}: {}", file_->name(), what, rows));
  };
  count(bad_rows_ - first_faults_.size(), "further bad rows skipped");
  count(unselected_rows_, "rows left out by --where");
  count(rows_->skipped_comments, "lines taken for comments");
  return remarks;
}

}  // namespace linkrec

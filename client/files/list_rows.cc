// Adjacency lists and Matrix Market, whose lines are words separated by blanks.

#include "absl/strings/ascii.h"
#include "client/files/cell_values.h"
#include "client/files/row_source.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

// Reads the words of the next line that is neither blank nor a comment. At the end there are none.
absl::Status NextWords(TextFile& file, Cells& words) {
  do {
    LINKREC_ASSIGN_OR_RETURN(const auto line, file.Next());
    RowSplitter{.separator = ' ', .literal = true}.Split(line.value_or(""), words);
    if (!line) break;
  } while (words.empty() || words[0].starts_with('#') || words[0].starts_with('%'));
  return absl::OkStatus();
}

// Cuts the first word off the text. It is empty if there is none.
std::string_view TakeWord(std::string_view& text) {
  text = Trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(word.size());
  return word;
}

// A line has a node and all that it follows. That can be millions, so they are cut off one by one.
class AdjacencyRows : public RowSource {
 public:
  explicit AdjacencyRows(TextFile& file) : file_(file) {
    format = "an adjacency list";
    names = {"source", "target"};
  }

  absl::StatusOr<bool> Next(Row& row) override {
    std::string_view target;
    while ((target = TakeWord(rest_)).empty() || target.starts_with('#')) {
      LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
      if (!line) return false;
      rest_ = *line;
      source_ = TakeWord(rest_);
      if (source_.starts_with('#') || source_.starts_with('%')) rest_ = {};
      if (source_.size() > 1 && source_.ends_with(':')) source_.remove_suffix(1);
    }
    row.line = file_.line_number();
    row.cells = {std::string(source_.substr(0, kMaxIdBytes + 1)), std::string(target)};
    if (source_.ends_with(',') || target.find(',') != target.npos)
      row.fault = "has a comma, but an adjacency list is separated by spaces";
    return true;
  }

 private:
  TextFile& file_;
  std::string_view source_;
  std::string_view rest_;
};

// Row i, column j is the link from i to j.
class MatrixRows : public RowSource {
 public:
  MatrixRows(TextFile& file, double size, double entries)
      : file_(file), size_(size), promised_(entries) {}

  absl::StatusOr<bool> Next(Row& row) override {
    do {
      LINKREC_RETURN_IF_ERROR(NextWords(file_, row.cells));
      row.line = file_.line_number();
      if (row.cells.empty() && read_ == promised_) return false;
      if (row.cells.empty())
        return file_.Fault(row.line, fmt::format("ends at entry {} of {}", read_, promised_));
      ++read_;
    } while (row.cells.size() == 3 && NumberIn(row[2]) == 0);
    for (const std::string_view index : {row[0], row[1]}) {
      if (index.find_first_not_of("0123456789") != index.npos || NumberIn(index) < 1 ||
          NumberIn(index) > size_)
        row.fault = fmt::format("does not start with two numbers from 1 to {}", size_);
    }
    row.cells.resize(names.size());
    return true;
  }

 private:
  TextFile& file_;
  const double size_;
  const double promised_;
  double read_ = 0;
};

}  // namespace

OpenedRows OpenAdjacencyList(TextFile& file, const FileOptions& options) {
  const bool named = file.name().ends_with(".adjlist") || file.name().ends_with(".adjlist.gz");
  return named || options.adjacency_list ? std::make_unique<AdjacencyRows>(file) : nullptr;
}

OpenedRows OpenMatrixMarket(TextFile& file, const Lines& first) {
  const std::string banner = first.empty() ? "" : absl::AsciiStrToLower(first[0].substr(0, 256));
  const auto says = [&](const char* word) { return banner.find(word) != banner.npos; };
  // Some publishers write one % where there should be two.
  if (banner.find("%matrixmarket") > 1) return nullptr;
  Row sizes;
  LINKREC_RETURN_IF_ERROR(NextWords(file, sizes.cells));
  const auto refuse = [&](const char* cause) { return file.Fault(file.line_number(), cause); };
  if (!says("coordinate")) return refuse("starts a dense array; save it in coordinate form");
  if (sizes.cells.size() != 3 || !NumberIn(sizes[0]) || !NumberIn(sizes[2]))
    return refuse("is not a Matrix Market size line: rows, columns, entries");
  if (sizes[0] != sizes[1]) return refuse("is not square, so rows and columns are different nodes");
  auto rows = std::make_unique<MatrixRows>(file, *NumberIn(sizes[0]), *NumberIn(sizes[2]));
  rows->format = "Matrix Market";
  rows->undirected = says("symmetric") || says("hermitian");
  rows->names = {"source", "target", "weight"};
  if (says("pattern")) rows->names.pop_back();
  return rows;
}

}  // namespace linkrec

// The formats that are words separated by blanks, without a header: adjacency lists and Matrix
// Market.

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "client/files/row_source.h"
#include "client/files/row_splitter.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

// The words of the next line that has any and is no comment; false at the end.
absl::StatusOr<bool> NextWords(TextFile& file, Cells& words) {
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const auto line, file.Next());
    if (!line) return false;
    RowSplitter{.separator = ' ', .literal = true}.Split(*line, words);
    if (!words.empty() && !words[0].starts_with('#') && !words[0].starts_with('%')) return true;
  }
}

// Cuts the first word off the text. It is empty if there is none.
std::string_view TakeWord(std::string_view& text) {
  text = Trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(word.size());
  return word;
}

// A node, then all whom it follows. A line can have millions of words, so they are cut one by one.
class AdjacencyRows : public RowSource {
 public:
  explicit AdjacencyRows(TextFile& file) : file_(file) { description = "an adjacency list"; }

  absl::StatusOr<bool> Next(RawRow& row) override {
    std::string_view target;
    while ((target = TakeWord(rest_)).empty() || target.starts_with('#')) {
      LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
      if (!line) return false;
      rest_ = *line;
      source_ = TakeWord(rest_);
      if (source_.starts_with('#') || source_.starts_with('%')) rest_ = {};
      if (source_.size() > 1 && source_.ends_with(':')) source_.remove_suffix(1);
    }
    row = {file_.line_number(), source_, target};
    if (source_.ends_with(',') || target.find(',') != target.npos) {
      row.fault = "has a comma, but an adjacency list is separated by spaces";
    }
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
  MatrixRows(TextFile& file, uint64_t size, uint64_t entries, bool symmetric)
      : file_(file), size_(size), promised_(entries) {
    description = symmetric ? "a symmetric Matrix Market file" : "a Matrix Market file";
    undirected = symmetric;
  }

  absl::StatusOr<bool> Next(RawRow& row) override {
    do {
      LINKREC_ASSIGN_OR_RETURN(const bool more, NextWords(file_, words_));
      if (!more && entries_ == promised_) return false;
      if (!more) {
        return file_.Fault(
            file_.line_number(),
            fmt::format("ends after {} entries, but promised {}", entries_, promised_));
      }
      ++entries_;
    } while (words_.size() == 3 && IsZero(words_[2]));
    row = {file_.line_number()};
    if (words_.size() < 2 || !IsIndex(words_[0]) || !IsIndex(words_[1])) {
      row.fault = fmt::format("does not start with two numbers from 1 to {}", size_);
    } else {
      row.source = words_[0];
      row.target = words_[1];
    }
    return true;
  }

 private:
  static bool IsZero(const std::string& word) {
    double value = 1;
    return absl::SimpleAtod(word, &value) && value == 0;
  }

  bool IsIndex(const std::string& word) const {
    uint64_t index = 0;
    return absl::SimpleAtoi(word, &index) && index >= 1 && index <= size_;
  }

  TextFile& file_;
  const uint64_t size_;
  const uint64_t promised_;
  uint64_t entries_ = 0;
  Cells words_;
};

}  // namespace

OpenedRows OpenAdjacencyList(TextFile& file) { return std::make_unique<AdjacencyRows>(file); }

// Some publishers write one % where there should be two.
bool IsMatrixMarket(const Lines& first) {
  return !first.empty() &&
         (first[0].starts_with("%%MatrixMarket") || first[0].starts_with("%MatrixMarket"));
}

OpenedRows OpenMatrixMarket(TextFile& file, const Lines& first) {
  const std::string banner = absl::AsciiStrToLower(first[0]);
  if (banner.find("coordinate") == std::string::npos) {
    return file.Fault(file.line_number() + 1,
                      "declares a dense Matrix Market array; save it in coordinate form");
  }
  Cells words;
  LINKREC_ASSIGN_OR_RETURN(const bool found, NextWords(file, words));
  uint64_t rows = 0;
  uint64_t columns = 0;
  uint64_t entries = 0;
  if (!found || words.size() != 3 || !absl::SimpleAtoi(words[0], &rows) ||
      !absl::SimpleAtoi(words[1], &columns) || !absl::SimpleAtoi(words[2], &entries)) {
    return file.Fault(file.line_number(),
                      "is not a Matrix Market size line: rows, columns, entries");
  }
  if (rows != columns) {
    return file.Fault(file.line_number(),
                      "declares a matrix that is not square, so its rows and columns are not the "
                      "same nodes");
  }
  const bool symmetric = banner.find("symmetric") != std::string::npos ||
                         banner.find("hermitian") != std::string::npos;
  return std::make_unique<MatrixRows>(file, rows, entries, symmetric);
}

}  // namespace linkrec

// Reads tables with a separator between their cells, and skips the titles and comments around them.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "client/files/cell_values.h"
#include "client/files/column_names.h"
#include "client/files/row_source.h"

namespace linkrec {
namespace {

constexpr std::string_view kSeparators = "\t,;| ";
constexpr std::array kSeparatorNames = {"tab", "comma", "semicolon", "bar", "space"};
constexpr std::array kExportHeaders = {"source\ttarget", "source\ttarget\ttime",
                                       "source\ttarget\ttime\ttype"};
constexpr size_t kMostTitles = 10;

// Returns true for the lines that psql, mysql, Excel and Markdown write around a table.
bool IsDecoration(std::string_view line) {
  line = Trimmed(line);
  if (line.starts_with('(')) return line.ends_with(" rows)") || line == "(1 row)";
  if (line.ends_with(" sec)")) return line.find(" in set (") != line.npos;
  if (line.find_first_not_of("-+|: ") == line.npos) return line.find("--") != line.npos;
  return line == "\\." || line.starts_with("```") || (line.starts_with("sep=") && line.size() < 6);
}

bool IsMarked(std::string_view line) { return Trimmed(line).substr(0, 1).find_first_of("#%") == 0; }

// Unlike a comment, a hashtag has neither a blank nor a second comment mark after its first.
bool IsSurelyComment(std::string_view line) {
  return IsMarked(line) && Trimmed(line).find_first_not_of("#% \t") != 1;
}

class TableRows : public RowSource {
 public:
  TableRows(TextFile& file, const Lines& lines, FileOptions options)
      : file_(file), lines_(lines), options_(std::move(options)) {}

  // Finds the separator and the header in the first lines, and moves past the header.
  absl::Status Start() {
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (lines_[i].size() > kMaxRowBytes) return Fault(i, kRowTooLong);
      const bool empty = lines_[i].find_first_not_of(" \t,;|\"") == std::string::npos;
      if (!empty && !IsSurelyComment(lines_[i]) && !IsDecoration(lines_[i])) rows_.push_back(i);
    }
    // Lines with a comment mark are rows only if all lines have one, as in a file of hashtags.
    const auto is_marked = [&](size_t index) { return IsMarked(lines_[index]); };
    if (!std::ranges::all_of(rows_, is_marked)) std::erase_if(rows_, is_marked);
    format = "an id a line";
    if (options_.LinesAreIds()) splitter_ = {'\n', literal = true};
    if (literal || lines_.empty()) return absl::OkStatus();
    LINKREC_RETURN_IF_ERROR(ReadDeclaration());
    if (!rows_.empty()) LINKREC_RETURN_IF_ERROR(FindLayout());
    if (names.size() > kMaxColumns) return file_.Fault(names_line, kRowTooWide);
    const char* separator = kSeparatorNames[kSeparators.find(splitter_.separator)];
    if (width_ > 1 || !options_.id_list) format = fmt::format("{}-separated", separator);
    // A spreadsheet may quote cells, but it would also have left CRs or a byte-order mark.
    const bool plain = names_line == file_.line_number() + 1 && !file_.has_windows_marks();
    splitter_.literal = literal = plain && IsOwnHeader(lines_[0]);
    while (file_.line_number() < names_line) LINKREC_RETURN_IF_ERROR(file_.Next().status());
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Next(Row& row) override {
    while (true) {
      LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
      if (!line) return false;
      row.line = file_.line_number();
      if (line->size() > kMaxRowBytes) return file_.Fault(row.line, kRowTooLong);
      const bool closed = splitter_.Split(*line, row.cells);
      if (!IsData(*line, row.cells)) continue;
      if (splitter_.separator == ' ' && !options_.exact_ids && IsMarked(*line))
        row.fault = "may be a comment; add a space after its mark, or else give --exact-ids";
      // In a list of ids, a name like "Smith, Jo" has a space after its comma.
      if (width_ == 1 && options_.id_list && FilledWidth(row.cells) > 1 &&
          line->find(", ") != line->npos)
        row.cells = {std::string(Trimmed(*line))};
      if (!closed) LINKREC_RETURN_IF_ERROR(ReadOn(std::string(*line), row));
      if (row.cells.size() > kMaxColumns) return file_.Fault(row.line, kRowTooWide);
      return true;
    }
  }

 private:
  bool IsOwnHeader(const std::string& line) const {
    if (options_.own_headers.empty()) return std::ranges::count(kExportHeaders, line) > 0;
    return std::ranges::any_of(options_.own_headers,
                               [&](const Cells& own) { return absl::StrJoin(own, "\t") == line; });
  }

  bool IsData(std::string_view line, const Cells& cells) {
    if (cells == names && names.size() > (literal ? 2 : 0)) return false;  // Files were joined.
    if (!line.empty() && line[0] >= '0' && line[0] <= '9' && line.back() != ')') return true;
    if (Trimmed(line).empty()) return false;
    if (literal) return options_.id_list || cells.size() > 1 || !IsMarked(line);
    if (!IsMarked(line))
      return !IsDecoration(line) &&
             (FilledWidth(cells) > 0 || std::ranges::count(line, '"') % 2 == 1);
    if (!IsSurelyComment(line) && cells.size() == width_ && !numbered_) return true;
    ++skipped_comments;
    return false;
  }

  absl::Status Fault(size_t index, std::string_view cause) const {
    return file_.Fault(file_.line_number() + index + 1, cause);
  }

  Cells CellsOf(size_t index, char separator = 0, size_t skipped_bytes = 0) const {
    Cells cells;
    RowSplitter{separator != 0 ? separator : splitter_.separator}.Split(
        std::string_view(lines_[index]).substr(skipped_bytes), cells);
    return cells;
  }

  // Returns true if there are rows after the first, with only numbers or dates in the column.
  bool HoldsNumbers(size_t column) const {
    return rows_.size() > 1 && std::all_of(rows_.begin() + 1, rows_.end(), [&](size_t index) {
             const Row row{.cells = CellsOf(index)};
             return NumberIn(row[column]) || LooksLikeTime(row[column]);
           });
  }

  // Reads KONECT's first line, or SNAP's.
  absl::Status ReadDeclaration() {
    if (lines_[0].starts_with("# Undirected graph")) undirected = true;
    const Row words{.cells = CellsOf(0, ' ')};
    if (words[0] != "%" || !IsAmong(words[1], "sym asym bip")) return absl::OkStatus();
    undirected = words[1] == "sym";
    options_.separator = "space";
    names = {"source", "target", "weight", "time"};
    if (words[2] == "dynamic")
      return Fault(0, "declares a log in which -1 removes a link; list only the links that remain");
    if (words[1] != "bip") return absl::OkStatus();
    return Fault(0, "declares a bipartite graph; prefix each side's ids, and remove this line");
  }

  absl::Status FindLayout() {
    const auto* given = std::ranges::find(kSeparatorNames, options_.separator);
    std::string separators(kSeparators);
    if (options_.id_list) separators = SeparatorOfList();
    if (given != kSeparatorNames.end()) separators = kSeparators[given - kSeparatorNames.begin()];
    const bool may_have_header = names.empty() && !options_.no_header;
    if (may_have_header) LINKREC_RETURN_IF_ERROR(FindKnownHeader(separators));
    if (names_line == 0) LINKREC_RETURN_IF_ERROR(ChooseSeparator(separators));
    if (names_line == 0 && may_have_header && StartsWithHeader()) {
      // The header that --header promises may start with a comment mark.
      const size_t above = std::max<size_t>(rows_[0], 1) - 1;
      const bool marked = IsMarked(lines_[above]) && !IsSurelyComment(lines_[above]);
      UseHeader(options_.header && marked ? above : rows_[0]);
    }
    width_ = names_line > 0 ? names.size() : CellsOf(rows_[0]).size();
    numbered_ = !options_.exact_ids && HoldsNumbers(0) && (options_.id_list || HoldsNumbers(1));
    return absl::OkStatus();
  }

  void UseHeader(size_t index) {
    names = CellsOf(index, 0, IsMarked(lines_[index]) ? 1 : 0);
    names_line = file_.line_number() + index + 1;
  }

  // A title such as "Follows from March to May" has the names too, but not the next row's width.
  bool IsKnownHeader(const Cells& cells, size_t next_row) const {
    const size_t width = next_row < rows_.size() ? CellsOf(rows_[next_row]).size() : cells.size();
    if (splitter_.separator == ' ' && cells.size() - width > 1) return false;
    if (options_.is_header) {
      const bool fits = splitter_.separator != ' ' || cells.size() == width;
      return fits && FilledWidth(cells) > 1 && options_.is_header(cells);
    }
    if (NumberIn(options_.source_column) || options_.source_column.empty())
      return options_.id_list ? HasName(cells) : !UsualEnds(cells, options_.value_name).empty();
    return FindColumn(cells, options_.source_column) && (options_.id_list || cells.size() > 1);
  }

  // Looks for known names in the first rows, and then in a comment just above them.
  absl::Status FindKnownHeader(const std::string& separators) {
    const size_t titles = options_.id_list && options_.use == RowUse::kQuery ? 0 : kMostTitles;
    for (size_t row = 0; row < std::min(rows_.size(), titles + 1); ++row) {
      for (const char separator : separators) {
        splitter_ = {separator};
        if (!IsKnownHeader(CellsOf(rows_[row]), row + 1)) continue;
        UseHeader(rows_[row]);
        const auto is_as_wide = [&](size_t index) {
          return FilledWidth(CellsOf(index)) == FilledWidth(names);
        };
        const size_t first = *std::ranges::find_if(rows_, is_as_wide);
        if (first >= rows_[row]) return absl::OkStatus();
        return Fault(first, fmt::format("looks like data, but a header follows; give --skip-lines "
                                        "{} if it is a title, or else --no-header",
                                        names_line - 1));
      }
    }
    for (const char separator : rows_[0] > 0 && IsMarked(lines_[rows_[0] - 1]) ? separators : "") {
      splitter_ = {separator};
      const Cells cells = CellsOf(rows_[0] - 1, separator, 1);
      if (cells.size() != CellsOf(rows_[0]).size() || !IsKnownHeader(cells, 0)) continue;
      UseHeader(rows_[0] - 1);
      break;
    }
    return absl::OkStatus();
  }

  // Returns true if the first row is surely a header. An unclear case is left to Doubts.
  bool StartsWithHeader() const {
    if (options_.is_header) return true;
    for (const auto& flag :
         {options_.source_column, options_.target_column, options_.time_column}) {
      if (options_.header || (!flag.empty() && flag != "none" && !NumberIn(flag))) return true;
    }
    // A row with a line drawn under it is a header.
    if (rows_.size() > 1 && lines_[rows_[0] + 1].find("--") < 3 &&
        IsDecoration(lines_[rows_[0] + 1]))
      return true;
    const Cells first = CellsOf(rows_[0]);
    const Likeness least = options_.id_list ? Likeness::kKnownWord : Likeness::kWord;
    bool over_numbers = false;
    for (size_t i = 0; i < std::min<size_t>(first.size(), 32); ++i) {
      if (!first[i].empty() && LikenessOf(first[i]) < least) return false;
      over_numbers = over_numbers || (!first[i].empty() && HoldsNumbers(i));
    }
    return over_numbers || HasName(first);
  }

  // A separator fits if it splits most rows, or half of them including the first.
  bool Fits(char separator) const {
    const auto cuts = [&](size_t index) {
      const Cells cells = CellsOf(index, separator);
      return (options_.id_list ? cells.size() : FilledWidth(cells)) > 1;
    };
    return 2 * std::ranges::count_if(rows_, cuts) + (cuts(rows_[0]) ? 1 : 0) > std::ssize(rows_);
  }

  // An id can hold spaces, or a bar as in "auth0|17", so these separate only on further evidence.
  char SeparatorOfList() const {
    const bool drawn =
        lines_[rows_[0]].starts_with('|') || lines_[rows_[0]].find("| ") != std::string::npos;
    if (Fits('|') && (drawn || HasName(CellsOf(rows_[0], '|')))) return '|';
    const bool spaced =
        NumberIn(Row{.cells = CellsOf(rows_[0], ' ')}[0]) && Fits(' ') && !Fits(',');
    return Fits('\t') ? '\t' : Fits(';') ? ';' : spaced ? ' ' : ',';
  }

  // A tab is preferred to other separators. A space comes last, unless the row is like "1 2 0,5".
  absl::Status ChooseSeparator(std::string fitting) {
    if (!options_.id_list) std::erase_if(fitting, [&](char separator) { return !Fits(separator); });
    const Row words{.cells = CellsOf(rows_[0], ' ')};
    if (fitting.size() > 1 && !(NumberIn(words[0]) && NumberIn(words[1]))) std::erase(fitting, ' ');
    splitter_ = {fitting[0]};
    if (fitting.size() == 1 || fitting[0] == '\t') return absl::OkStatus();
    if (!fitting.empty())
      return Fault(rows_[0], fmt::format("could be separated by '{}' or by '{}'; give --separator",
                                         fitting[0], fitting[1]));
    if (lines_[rows_[0]].find('\0') != std::string::npos)
      return Fault(rows_[0], "is not UTF-8 text; name its encoding with --encoding");
    return Fault(rows_[0], "has one column; put a tab, comma, semicolon, bar or space between ids");
  }

  // Adds lines until the quotes close. Only a line with an odd number of quotes can close them, and
  // each such line costs another split. Quoted text hardly ever has a whole row of tabs.
  absl::Status ReadOn(std::string text, Row& row) {
    for (int splits = 0; splits < 100;) {
      LINKREC_ASSIGN_OR_RETURN(const auto line, file_.Next());
      if (!line || text.size() + line->size() > kMaxRowBytes) break;
      const size_t tabs = std::ranges::count(*line, '\t');
      if (splitter_.separator == '\t' && tabs + 1 == width_) break;
      (text += '\n') += *line;
      if (std::ranges::count(*line, '"') % 2 == 0) continue;
      if (splitter_.Split(text, row.cells)) return absl::OkStatus();
      ++splits;
    }
    return file_.Fault(row.line, "opens a quote that is never closed");
  }

  TextFile& file_;
  const Lines& lines_;        // Only Start may look at these and at `rows_`.
  std::vector<size_t> rows_;  // These index the lines that are not comments, blanks or decoration.
  FileOptions options_;
  RowSplitter splitter_{options_.id_list ? ',' : ' '};
  size_t width_ = 0;
  bool numbered_ = false;  // The ids are numbers, so none of them starts with a comment's mark.
};

}  // namespace

OpenedRows OpenTable(TextFile& file, const Lines& first, const FileOptions& options) {
  auto rows = std::make_unique<TableRows>(file, first, options);
  LINKREC_RETURN_IF_ERROR(rows->Start());
  return rows;
}

}  // namespace linkrec

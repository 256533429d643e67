#include "client/files/table_layout.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "client/files/times.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

struct Separator {
  char byte;
  const char* name;
};

constexpr auto kSeparators = std::to_array<Separator>(
    {{'\t', "tab"}, {',', "comma"}, {';', "semicolon"}, {'|', "bar"}, {' ', "space"}});

// Lines above a header, other than comments and empty ones.
constexpr size_t kMostTitles = 10;
// 1973. A smaller number in an unnamed column may just as well be a weight.
constexpr double kFirstObviousTime = 1e8;

bool StartsLikeComment(std::string_view line) {
  line = Trimmed(line);
  return line.starts_with('#') || line.starts_with('%');
}

bool IsEmptyRow(std::string_view line) { return line.find_first_not_of(" \t,;|\"") == line.npos; }

bool IsNumber(const std::string& cell) {
  double number = 0;
  return absl::SimpleAtod(cell, &number);
}

class LayoutFinder {
 public:
  LayoutFinder(const TextFile& file, const Lines& lines, const FileOptions& options)
      : file_(file), lines_(lines), options_(options) {
    for (size_t i = 0; i < lines.size(); ++i) {
      if (!IsEmptyRow(lines[i]) && !StartsLikeComment(lines[i])) rows_.push_back(i);
    }
  }

  absl::StatusOr<TableLayout> Find() && {
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (lines_[i].size() > kMaxRowBytes) return Fault(i, kRowTooLong);
    }
    LINKREC_RETURN_IF_ERROR(ReadDeclarations());
    if (rows_.empty()) {
      // Links whose sources are all hashtags, or else nothing but comments.
      for (size_t i = 0; i < lines_.size(); ++i) {
        if (lines_[i].find_first_of(",;\t|") < lines_[i].find(' ')) rows_.push_back(i);
      }
    }
    if (rows_.empty()) {
      layout_.splitter.separator = ' ';
      layout_.width = 2;
      layout_.description = "no links at its start";
      return std::move(layout_);
    }
    LINKREC_ASSIGN_OR_RETURN(const bool has_header, FindNamedHeader());
    if (!has_header) {
      LINKREC_RETURN_IF_ERROR(ChooseSeparator());
      if (CellsOf(rows_[0]).size() > kMaxColumns) return Fault(rows_[0], kRowTooWide);
      LINKREC_RETURN_IF_ERROR(HasUnknownHeader() ? UseHeader(rows_[0], CellsOf(rows_[0]))
                                                 : UseNoHeader());
    }
    const auto used = std::ranges::find(kSeparators, layout_.splitter.separator, &Separator::byte);
    layout_.description =
        fmt::format("{}-separated, {}{}", used->name, layout_.header.empty() ? "no header, " : "",
                    layout_.columns.Describe(layout_.header));
    if (layout_.splitter.literal) layout_.description += "; ids taken exactly, as in an export";
    return std::move(layout_);
  }

 private:
  absl::Status Fault(size_t index, std::string_view cause) const {
    return file_.Fault(file_.line_number() + index + 1, cause);
  }

  Cells CellsOf(size_t index) const {
    Cells cells;
    layout_.splitter.Split(lines_[index], cells);
    return cells;
  }

  std::vector<char> Candidates() const {
    std::vector<char> bytes;
    for (const auto& [byte, name] : kSeparators) {
      if (options_.separator.empty() ? !konect_ || byte == ' ' : options_.separator == name) {
        bytes.push_back(byte);
      }
    }
    return bytes;
  }

  // KONECT's first line, and SNAP's.
  absl::Status ReadDeclarations() {
    if (lines_.empty()) return absl::OkStatus();
    Cells words;
    RowSplitter{' '}.Split(lines_[0], words);
    words.resize(3);
    if (words[0] == "%" && words[1] == "bip") {
      return Fault(0,
                   "declares a bipartite graph, whose two sides reuse the same ids; give each "
                   "side's ids a prefix, and remove this line");
    }
    konect_ = words[0] == "%" && (words[1] == "sym" || words[1] == "asym");
    if (konect_) layout_.undirected = words[1] == "sym";
    if (lines_[0].starts_with("# Undirected graph")) layout_.undirected = true;
    return absl::OkStatus();
  }

  // Looks for known names in the first rows, and in a comment just above them.
  absl::StatusOr<bool> FindNamedHeader() {
    if (options_.no_header || konect_) return false;
    for (size_t row = 0; row < std::min(rows_.size(), kMostTitles + 1); ++row) {
      for (const char separator : Candidates()) {
        layout_.splitter = {separator};
        const Cells cells = CellsOf(rows_[row]);
        if (!IsHeaderOver(cells, row + 1)) continue;
        LINKREC_RETURN_IF_ERROR(CheckTitles(row, FilledWidth(cells)));
        LINKREC_RETURN_IF_ERROR(UseHeader(rows_[row], cells));
        return true;
      }
    }
    const size_t above = rows_[0] - 1;
    if (rows_[0] == 0 || !StartsLikeComment(lines_[above])) return false;
    for (const char separator : Candidates()) {
      layout_.splitter = {separator};
      Cells cells;
      layout_.splitter.Split(Trimmed(lines_[above]).substr(1), cells);
      if (cells.size() != CellsOf(rows_[0]).size() || !IsHeaderOver(cells, 0)) continue;
      LINKREC_RETURN_IF_ERROR(UseHeader(above, cells));
      return true;
    }
    return false;
  }

  // A title such as "Follows from March to May" has the names too, but not the next row's width.
  bool IsHeaderOver(const Cells& cells, size_t next_row) const {
    if (cells.size() > kMaxColumns || !IsHeader(cells, options_)) return false;
    if (layout_.splitter.separator != ' ' || next_row >= rows_.size()) return true;
    const size_t width = CellsOf(rows_[next_row]).size();
    return width <= cells.size() && width + 1 >= cells.size();
  }

  absl::Status CheckTitles(size_t header_row, size_t width) const {
    for (size_t row = 0; row < header_row; ++row) {
      const Cells cells = CellsOf(rows_[row]);
      if (FilledWidth(cells) != width || std::ranges::count(cells, "") > 0) continue;
      return Fault(
          rows_[row],
          fmt::format("looks like a link, but a header follows; give --skip-lines {} if it "
                      "is a title, or --no-header if both are links",
                      file_.line_number() + rows_[header_row]));
    }
    return absl::OkStatus();
  }

  absl::Status UseHeader(size_t index, const Cells& cells) {
    const absl::StatusOr<Columns> columns = ColumnsOfHeader(cells, options_);
    if (!columns.ok()) return Fault(index, MessageOf(columns.status()));
    layout_.columns = *columns;
    layout_.header = cells;
    layout_.width = cells.size();
    layout_.lines_before_data = index + 1;
    // A spreadsheet, which quotes some cells, would have left its marks on the line ends.
    layout_.splitter.literal =
        index == 0 && !file_.has_windows_marks() &&
        (lines_[0] == "source\ttarget\ttime\ttype" || lines_[0] == "source\ttarget\ttime" ||
         lines_[0] == "source\ttarget");

    const auto next = std::ranges::upper_bound(rows_, index);
    const size_t first_row = next == rows_.end() ? index + 1 : *next;
    const Cells row = first_row < lines_.size() ? CellsOf(first_row) : Cells();
    for (size_t i = 0; i < std::min(cells.size(), row.size()); ++i) {
      const bool undirected = absl::EqualsIgnoreCase(row[i], "undirected");
      if (absl::EqualsIgnoreCase(cells[i], "type") &&
          (undirected || absl::EqualsIgnoreCase(row[i], "directed"))) {
        layout_.direction_column = i;
        layout_.undirected = undirected;
      }
    }
    return absl::OkStatus();
  }

  // As "1 2 0,5" does, where the comma is no separator.
  bool StartsWithNumbers() const {
    const Cells cells = CellsOf(rows_[0]);
    const auto is_whole = [](const std::string& cell) {
      return cell.find_first_not_of("0123456789") == cell.npos;
    };
    return cells.size() > 1 && is_whole(cells[0]) && is_whole(cells[1]);
  }

  // A separator fits if it cuts most rows, or half with the first. Tab beats the others, and space
  // loses.
  absl::Status ChooseSeparator() {
    if (const std::string& line = lines_[rows_[0]]; options_.separator.empty() &&
                                                    line.ends_with('}') &&
                                                    line.find(" {") < line.find_first_of(",;|\t")) {
      layout_.splitter = {' '};  // NetworkX's, whose attributes have commas
      return absl::OkStatus();
    }
    std::vector<char> fitting;
    for (const char separator : Candidates()) {
      layout_.splitter = {separator};
      const auto cuts = [&](size_t index) { return FilledWidth(CellsOf(index)) > 1; };
      const size_t votes = 2 * std::ranges::count_if(rows_, cuts) + (cuts(rows_[0]) ? 1 : 0);
      if (votes > rows_.size() && (separator != ' ' || fitting.empty() || StartsWithNumbers()))
        fitting.push_back(separator);
    }
    if (fitting.empty()) {
      const bool wide = lines_[rows_[0]].find('\0') != std::string::npos;
      return Fault(rows_[0], wide ? "is not UTF-8 text; name its encoding with --encoding"
                                  : "has one column; a link is two ids, separated by a tab, comma, "
                                    "semicolon, bar or space");
    }
    if (fitting.size() > 1 && fitting[0] != '\t') {
      return Fault(rows_[0], fmt::format("could be separated by '{}' or by '{}'; give --separator",
                                         fitting[0], fitting[1]));
    }
    layout_.splitter = {fitting[0]};
    return absl::OkStatus();
  }

  // Whether every row from `first_row` on that has the column passes the test.
  template <typename Test>
  bool AllCells(size_t first_row, size_t column, Test test) const {
    return std::all_of(rows_.begin() + first_row, rows_.end(), [&](size_t index) {
      const Cells cells = CellsOf(index);
      return column >= cells.size() || cells[column].empty() || test(cells[column]);
    });
  }

  // Words over columns of numbers are a header too, whatever they say.
  bool HasUnknownHeader() const {
    if (options_.no_header || konect_) return false;
    if (options_.header || NamesAColumn(options_)) return true;
    const Cells first = CellsOf(rows_[0]);
    // pandas writes a nameless column of row numbers.
    if (!first.empty() && first[0].empty() && rows_.size() > 1 && lines_[rows_[1]].starts_with('0'))
      return true;
    if (first.size() > kMaxColumns || std::ranges::any_of(first, IsNumber)) return false;
    return std::ranges::any_of(first, IsHeaderWord) ||
           (rows_.size() > 1 && AllCells(1, 0, IsNumber) && AllCells(1, 1, IsNumber));
  }

  absl::Status UseNoHeader() {
    const Cells first = CellsOf(rows_[0]);
    layout_.width = FilledWidth(first);
    if (layout_.width < 2) {
      return Fault(rows_[0], "has one column; if it is a title, leave it out with --skip-lines");
    }
    // A spreadsheet's table need not start in the first column, and a first row may lack a time.
    size_t start = 0;
    while (first[start].empty() && start + 2 < layout_.width) ++start;
    Columns usual{start, start + 1};
    const auto is_time = [&](const std::string& cell) {
      double number = 0;
      return absl::SimpleAtod(cell, &number) ? number >= kFirstObviousTime
                                             : ParseTime(cell, options_.time_format).ok();
    };
    const bool third_is_filled = !AllCells(0, start + 2, [](const std::string&) { return false; });
    if (konect_) {
      layout_.width = 4;
      if (!AllCells(0, 3, [](const std::string&) { return false; })) usual.time = 3;
    } else if (layout_.width <= start + 3 && third_is_filled && AllCells(0, start + 2, is_time) &&
               !(CountsRows(start) && AllCells(0, start + 1, is_time))) {
      layout_.width = start + 3;
      usual.time = start + 2;
    } else if (layout_.width > start + 2 && options_.time_column.empty() &&
               (layout_.width > start + 3 || !IsFractionalWeight(start + 2))) {
      return Fault(
          rows_[0],
          "has more than two columns and no header; give --time-column a number or "
          "\"none\" (and --source-column and --target-column, unless they are 1 and 2), or "
          "--adjacency-list");
    }
    const absl::StatusOr<Columns> columns =
        ColumnsByNumber(std::max(layout_.width, first.size()), options_, usual);
    if (!columns.ok()) return Fault(rows_[0], MessageOf(columns.status()));
    layout_.columns = *columns;
    if (columns->time) layout_.width = std::max(layout_.width, *columns->time + 1);
    return absl::OkStatus();
  }

  // As a table's own id does.
  bool CountsRows(size_t column) const {
    double previous = -1;
    return rows_.size() > 1 && AllCells(0, column, [&](const std::string& cell) {
             double number = 0;
             return absl::SimpleAtod(cell, &number) && number > std::exchange(previous, number);
           });
  }

  bool IsFractionalWeight(size_t column) const {
    return AllCells(0, column, IsNumber) && !AllCells(0, column, [](const std::string& cell) {
             return cell.find('.') == std::string::npos;
           });
  }

  const TextFile& file_;
  const Lines& lines_;
  const FileOptions& options_;
  std::vector<size_t> rows_;  // the indexes of the lines that are neither empty nor like comments
  bool konect_ = false;
  TableLayout layout_;
};

}  // namespace

bool TableLayout::IsComment(std::string_view line) const {
  if (!StartsLikeComment(line)) return false;
  Cells cells;
  splitter.Split(line, cells);
  if (splitter.literal) return cells.size() < 2;
  // A hashtag has no space after its mark.
  return splitter.separator == ' ' || cells.size() != width || Trimmed(line).substr(1, 1) == " ";
}

absl::StatusOr<TableLayout> FindLayout(const TextFile& file, const Lines& first,
                                       const FileOptions& options) {
  return LayoutFinder(file, first, options).Find();
}

}  // namespace linkrec

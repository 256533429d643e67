#include "client/files/columns.h"

#include <algorithm>

#include "client/files/cell_values.h"
#include "client/files/column_names.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// Returns true if the column has values, and all of them pass the test.
bool AllCells(const Sample& sample, size_t column, auto test) {
  bool filled = false;
  for (const Row& row : sample) {
    if (!IsMissing(row[column]) && !test(row[column])) return false;
    filled |= !IsMissing(row[column]);
  }
  return filled;
}

// Returns true if the rows have zeros on the diagonal that starts in that column.
bool IsMatrix(const Sample& sample, size_t column) {
  const auto is_zero = [&](const Row& row) { return NumberIn(row[column++]) == 0; };
  return sample.size() > 2 && std::ranges::all_of(sample, is_zero);
}

}  // namespace

std::string Columns::Choose(RowSource& rows, const Sample& sample, const FileOptions& options) {
  const Cells& names = rows.names;
  const bool has_header = rows.names_line > 0 && !rows.keyed;
  if (names.empty() && sample.empty()) return "";
  width = names.empty() ? FilledWidth(sample[0].cells) : names.size();
  if (UsualEnds(names).empty() && (IsMatrix(sample, 0) || IsMatrix(sample, 1)))
    return "starts an adjacency matrix, which linkrec does not read: write a link a row";
  time = UsualTime(names);
  std::string fault = names.empty() ? ByPlace(sample, options) : "";
  if (rows.names_line > 0) fault = ByName(names, options);
  if (fault.empty()) fault = ByFlags(rows, options);
  if (options.id_list) target = source;
  if (fault.empty() && source == target && !options.id_list)
    return "would have one column for both ends; give --source-column and --target-column";
  // "user1,user2" is a link if the ids below it differ from it only in their numbers.
  const auto stem = [](std::string_view id) { return id.substr(0, id.find_first_of("123456789")); };
  for (const Row& row : sample) {
    if (!has_header || !fault.empty() || rows.literal || options.header) break;
    if (stem(row[source]) == stem(names[source]) && stem(row[target]) == stem(names[target]))
      return "has the names of a header, but ids like them follow; give --header or --no-header";
  }
  const auto type = FindColumn(names, "type");
  const auto is_direction = [](auto cell) { return IsAmongInAnyCase(cell, "directed undirected"); };
  if (type && AllCells(sample, *type, is_direction)) direction = type;
  return fault;
}

// Takes the first filled columns as source and target. One more can be a time or a weight.
std::string Columns::ByPlace(const Sample& sample, const FileOptions& options) {
  const size_t ends = options.id_list ? 1 : 2;
  const auto is_filled = [&] { return AllCells(sample, source, [](auto) { return true; }); };
  while (source + ends < width && sample[0][source].empty() && !is_filled()) ++source;
  target = source + 1;
  if (width < ends) return "has one column; if it is a title, leave it out with --skip-lines";
  if (options.id_list && (width == source + 1 || !options.source_column.empty())) return "";
  if (options.id_list) return "has several columns; give --column, or --exact-ids for whole lines";
  // A first column may only number the rows, and the ids after it may be large enough to be times.
  const auto number = [&](const Row& row) { return NumberIn(row[source]); };
  const bool counted =
      std::ranges::adjacent_find(sample, std::greater_equal(), number) == sample.end() &&
      sample.size() > 1 && AllCells(sample, target, LooksLikeTime);
  const size_t third = source + 2;
  if (width <= third + 1 && !counted && AllCells(sample, third, LooksLikeTime)) time = third;
  width = std::max(width, time.value_or(0) + 1);
  const bool whole = AllCells(sample, third, [](auto cell) { return cell.find('.') == cell.npos; });
  const size_t known = time || (!whole && AllCells(sample, third, NumberIn)) ? 1 : 0;
  if (!options.time_column.empty() || width <= third + known + options.ignored_columns.size())
    return "";
  return "has more than two columns and no known header; give --time-column a number, or \"none\" "
         "if no column holds times (with --source-column and --target-column unless they are 1 and "
         "2, and --header if this row is one), or --adjacency-list if a row is a node and all that "
         "it follows";
}

std::string Columns::ByName(const Cells& names, const FileOptions& options) {
  auto ends = options.id_list ? Ends() : UsualEnds(names, options.value_name);
  const std::string labels = LabelsOf(names);
  for (size_t i = 0; i < names.size(); ++i) {
    if (options.id_list && !names[i].empty()) ends.emplace_back(i, i);
  }
  if (const auto given = FindColumn(names, options.source_column); given && ends.size() > 1)
    std::erase_if(ends, [&](const auto& pair) { return pair.first != given; });
  if (!ends.empty()) std::tie(source, target) = ends[0];
  if (!options.source_column.empty() && (options.id_list || !options.target_column.empty()))
    return "";
  if (ends.size() == 1 && options.use == RowUse::kLinks && HasWord(names[target], "blocked muted"))
    return "names rules, not follows; give --source-column and --target-column if they are links";
  if (ends.size() == 1) return "";
  if (options.id_list) return "has several columns," + labels + "; choose one with --column";
  const bool values = !options.value_name.empty();
  return fmt::format(
      "cannot tell {} from the columns{}; give --header, --source-column and --target-column, or "
      "--no-header if this is {}",
      values ? "who blocks which value" : "who follows whom", labels, values ? "a rule" : "a link");
}

std::string Columns::ByFlags(RowSource& rows, const FileOptions& options) {
  std::string fault;
  // A key that few rows have may be missing from the sample.
  const auto find = [&](const std::string& name, bool may_be_rare = false) {
    if (rows.keyed && may_be_rare && !FindColumn(rows.names, name)) rows.names.push_back(name);
    const auto found = FindColumn(rows.names.empty() ? Cells(width + 1) : rows.names, name);
    if (!found) fault = "has no column " + Quoted(name);
    return found.value_or(0);
  };
  if (!options.source_column.empty()) source = find(options.source_column);
  if (!options.target_column.empty()) target = find(options.target_column);
  const bool no_time = options.time_column == "none";
  if (!options.time_column.empty() && !no_time) time = find(options.time_column);
  width = std::max(width, time.value_or(0) + 1);
  for (const std::string& name : options.ignored_columns) ignored.insert(find(name, true));
  if (no_time || (time && ignored.contains(*time))) time.reset();
  for (const std::string& text : options.where) {
    const size_t sign = text.find_first_of("=>");
    const std::string value = text.substr(sign + 1);
    if (sign == text.npos || (text[sign] == '>' && !NumberIn(value)))
      return "cannot be read, since --where takes COLUMN=VALUE or COLUMN>NUMBER";
    conditions.push_back({find(text.substr(0, sign), true), text[sign] == '>', value});
  }
  return fault;
}

bool Columns::Selects(const Row& row) const {
  return std::ranges::all_of(conditions, [&](const Condition& named) {
    const std::string_view cell = row[named.column];
    return std::ranges::any_of(conditions, [&](const Condition& condition) {
      if (condition.column != named.column) return false;
      if (condition.greater) return NumberIn(cell) > NumberIn(condition.value);
      return cell == condition.value || (IsMissing(cell) && IsMissing(condition.value));
    });
  });
}

bool Columns::IsUsed(size_t column) const {
  return column == source || column == target || column == time || column == direction ||
         std::ranges::count(conditions, column, &Condition::column) > 0;
}

}  // namespace linkrec

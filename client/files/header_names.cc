#include "client/files/header_names.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// Names as StemOf gives them.
struct NamePair {
  const char* sources;
  const char* targets;
};

// A plain "user" follows a "followee", but is followed by a "follower".
constexpr auto kEnds = std::to_array<NamePair>({
    {"follower", "followee followed following follows leader target"},
    {"source src", "target tgt destination dest dst"},
    {"from", "to"},
    {"start", "end"},
    {"user account",
     "followee followed following follows friend target blocked dismissed unfollowed"},
    {"blocker", "blocked blockee"},
    {"muter", "muted"},
    {"follower subscriber", "user account channel creator"},
    {"trustor truster", "trustee"},
    {"node1 user1 id1 nodea usera", "node2 user2 id2 nodeb userb"},
});
constexpr char kTimeNames[] =
    "followedat followedon createdat createdon created createdtime createddate createtime "
    "creationdate datecreated insertedat timestamp time datetime date since ts unixtime epoch";
constexpr char kOtherWords[] = "id weight type label follower followee source target src dst";

bool IsAmong(const std::string& word, const char* words) {
  const std::vector<std::string> all = absl::StrSplit(words, ' ');
  return std::ranges::count(all, word) > 0;
}

// In lower case, without punctuation or Neo4j's "(Label)" and ":type".
std::string KeyOf(const std::string& cell) {
  std::string name = absl::AsciiStrToLower(cell.substr(0, cell.find('(')));
  const size_t colon = name.find(':');
  if (colon != std::string::npos) {
    name = name.ends_with("_id") ? name.substr(colon) : name.substr(0, colon);
  }
  std::erase_if(name, [](char c) { return !absl::ascii_isalnum(c); });
  return name;
}

// The key without what only says that it holds ids: "FromNodeId" is "from".
std::string StemOf(const std::string& cell) {
  std::string stem = KeyOf(cell);
  for (const std::string_view ending :
       {"uuid", "uid", "id", "username", "name", "node", "user", "account"}) {
    if (stem.size() > ending.size() && stem.ends_with(ending))
      stem.resize(stem.size() - ending.size());
  }
  return stem;
}

// The columns that have one of the names. Of "follower_id" and "follower_name", only the first.
std::vector<size_t> Having(const Cells& row, const char* names) {
  std::vector<size_t> found;
  for (size_t i = 0; i < row.size(); ++i) {
    if (IsAmong(StemOf(row[i]), names)) found.push_back(i);
  }
  std::vector<size_t> ids = found;
  std::erase_if(ids, [&](size_t i) { return !KeyOf(row[i]).ends_with("id"); });
  return ids.empty() ? found : ids;
}

// The candidates for source and target; none if the row has no usual pair. A table may also have a
// "source" that is a channel, or a "start" that is a date, so names that say "id" come first.
std::array<std::vector<size_t>, 2> UsualEnds(const Cells& row) {
  std::array<std::vector<size_t>, 2> best;
  int best_weight = -1;
  for (const NamePair& pair : kEnds) {
    const std::array ends = {Having(row, pair.sources), Having(row, pair.targets)};
    if (ends[0].empty() || ends[1].empty()) continue;
    const std::array keys = {KeyOf(row[ends[0][0]]), KeyOf(row[ends[1][0]])};
    const int weight =
        keys[0] == "source" && keys[1] == "target"
            ? 2
            : std::ranges::count_if(keys, [](const auto& key) { return key.ends_with("id"); });
    if (weight > best_weight) best = ends;
    if (weight == best_weight && ends != best) best[0].push_back(ends[0][0]);  // so, in doubt
    best_weight = std::max(weight, best_weight);
  }
  return best;
}

bool IsName(const std::string& flag) {
  size_t number = 0;
  return !flag.empty() && flag != "none" && !absl::SimpleAtoi(flag, &number);
}

// The column that a flag gives by name or number. `row` has the names, or is blank.
absl::StatusOr<size_t> Flagged(const Cells& row, const char* role, const std::string& flag) {
  size_t column = std::ranges::find(row, flag) - row.begin();
  if (column == row.size()) {
    const auto same = [&](const std::string& cell) { return absl::EqualsIgnoreCase(cell, flag); };
    column = std::ranges::find_if(row, same) - row.begin();
  }
  if (size_t number = 0; absl::SimpleAtoi(flag, &number)) column = number - 1;
  if (column < row.size()) return column;
  return absl::InvalidArgumentError(
      fmt::format("has no column {} for --{}-column", Quoted(flag), role));
}

absl::StatusOr<Columns> WithFlags(const Cells& row, const FileOptions& options, Columns columns) {
  if (!options.source_column.empty()) {
    LINKREC_ASSIGN_OR_RETURN(columns.source, Flagged(row, "source", options.source_column));
  }
  if (!options.target_column.empty()) {
    LINKREC_ASSIGN_OR_RETURN(columns.target, Flagged(row, "target", options.target_column));
  }
  if (options.time_column == "none") {
    columns.time.reset();
  } else if (!options.time_column.empty()) {
    LINKREC_ASSIGN_OR_RETURN(columns.time, Flagged(row, "time", options.time_column));
  }
  if (columns.source != columns.target) return columns;
  return absl::InvalidArgumentError(
      "would have one column for both ends; give --source-column and --target-column");
}

}  // namespace

std::string Columns::Describe(const Cells& names) const {
  const auto name = [&](size_t column) {
    return names.empty() ? fmt::format("column {}", column + 1) : Quoted(names[column]);
  };
  return fmt::format("source {}, target {}, {}", name(source), name(target),
                     time ? "time " + name(*time) : "no time");
}

bool NamesAColumn(const FileOptions& options) {
  return IsName(options.source_column) || IsName(options.target_column) ||
         IsName(options.time_column);
}

bool IsHeader(const Cells& row, const FileOptions& options) {
  if (!NamesAColumn(options)) return !UsualEnds(row)[0].empty();
  return row.size() > 1 &&
         std::ranges::all_of(
             std::array{options.source_column, options.target_column, options.time_column},
             [&](const std::string& flag) { return !IsName(flag) || Flagged(row, "", flag).ok(); });
}

bool IsHeaderWord(const std::string& cell) {
  const std::string key = KeyOf(cell);
  // An id such as "src7" or "孙悟空id" must not pass for one.
  const bool plain =
      std::ranges::all_of(cell, [](char c) { return absl::ascii_isalpha(c) || c == '_'; });
  return plain && (IsAmong(key, kOtherWords) || IsAmong(key, kTimeNames) ||
                   absl::EndsWithIgnoreCase(cell, "_id") || cell.ends_with("Id"));
}

absl::StatusOr<Columns> ColumnsOfHeader(const Cells& header, const FileOptions& options) {
  const auto ends = UsualEnds(header);
  if ((options.source_column.empty() && ends[0].size() != 1) ||
      (options.target_column.empty() && ends[1].size() != 1)) {
    std::string names;
    for (size_t i = 0; i < std::min<size_t>(header.size(), 12); ++i)
      names += " " + Quoted(header[i]);
    return absl::InvalidArgumentError(fmt::format(
        "cannot tell who follows whom from the columns{}; give --source-column and --target-column "
        "(or --no-header, if this row is a link)",
        names));
  }
  Columns columns;
  if (!ends[0].empty()) columns = {ends[0][0], ends[1][0]};
  for (const auto name : absl::StrSplit(kTimeNames, ' ')) {
    for (size_t i = 0; i < header.size() && !columns.time; ++i) {
      if (KeyOf(header[i]) == name) columns.time = i;
    }
  }
  return WithFlags(header, options, columns);
}

absl::StatusOr<Columns> ColumnsByNumber(size_t width, const FileOptions& options, Columns usual) {
  return WithFlags(Cells(width), options, usual);
}

}  // namespace linkrec

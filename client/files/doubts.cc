#include "client/files/doubts.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "client/files/cell_values.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

constexpr char kStates[] = "state status type kind action event active accepted approved confirmed";
constexpr char kNegations[] =
    "pending requested rejected declined denied blocked block blocks deleted removed unfollow "
    "unfollowed revoked cancelled canceled inactive ended expired mute mutes foe discarded";
constexpr char kWeights[] = "weight rating sign score value trust label active accepted approved";

}  // namespace

std::string Doubts::AboutRow(const Row& row, const Cells& names, const Columns& columns,
                             const FileOptions& options) {
  const bool wants_time = !columns.time && options.time_column.empty();
  const auto before = unread_.empty() ? std::nullopt : std::optional<std::string>("");
  for (size_t i = unread_.size(); i < std::max(columns.width, names.size()); ++i) {
    // A nameless column may be a weight, unless it stands before the ids and numbers the rows.
    const std::string name = i < names.size() ? names[i] : i > columns.source ? "weight" : "";
    const bool is_yes_or_no = HasWord(name, "is") && HasWord(name, "follow following followed");
    const bool negates =
        HasWord(name, kNegations) || (HasWord(name, "end") && HasWord(name, "date time at"));
    unread_.push_back({!columns.IsUsed(i) && !columns.ignored.contains(i),
                       is_yes_or_no || negates || HasWord(name, kStates), negates,
                       HasWord(name, kWeights), wants_time && !HasWord(name, "id"), before});
  }
  for (size_t i = 0; i < unread_.size(); ++i) {
    if (!unread_[i].is_watched || row[i] == unread_[i].first) continue;
    if (std::string asked = AboutCell(row[i], i, names, options.use); !asked.empty()) return asked;
  }
  return "";
}

std::string Doubts::AboutCell(std::string_view cell, size_t i, const Cells& names, RowUse use) {
  Unread& column = unread_[i];
  // Most columns can only raise a doubt by holding a word.
  const bool is_word = !cell.empty() && absl::ascii_isalpha(cell[0]);
  if (!is_word && !column.is_state && !column.is_weight && !column.may_be_time) return "";
  // Of a column such as "accepted_at", it only matters whether it is filled.
  std::string_view value = IsMissing(cell) ? "" : cell.substr(0, 256);
  if (column.is_state && LooksLikeTime(value)) value = "a time";
  if (!column.first) column.first = value;
  const bool is_false = is_word ? IsAmongInAnyCase(value, "f false n no") : value == "0";
  const bool is_low = value.starts_with('-') || value.find_first_not_of("0.,") == value.npos;
  const bool too_light = column.is_weight && !value.empty() && (is_false || is_low);
  const bool negated = column.is_negation && !is_false && !value.empty();
  const bool says_no = too_light || negated || (is_word && IsAmongInAnyCase(value, kNegations));
  const bool mixed = column.is_state && value != column.first;
  if (mixed || (says_no && use == RowUse::kLinks)) {
    const bool ends_rows = column.is_negation && (value == "a time" || column.first == "a time");
    return fmt::format(
        "{0} is {1} here{2}, so some rows may not count. If no row undoes an earlier one, choose "
        "those that do with --where '{3}{4}', or give --ignore-column '{3}' if all do",
        LabelOf(names, i), Quoted(cell), mixed ? " but " + Quoted(*column.first) + " before" : "",
        FlagOf(names, i), too_light && is_low ? ">0" : (ends_rows ? "=" : "=VALUE"));
  }
  if (value.empty() || !std::exchange(column.may_be_time, false) || !LooksLikeTime(cell)) return "";
  return LabelOf(names, i) + " holds times; give --time-column '" + FlagOf(names, i) +
         "' if they say when each link was made, or else --time-column none";
}

void Doubts::CompareWithFirst(const Row& row, const Columns& columns, bool id_list) {
  const std::string_view source = row[columns.source];
  const std::string_view target = row[columns.target];
  if (first_.line == 0) {
    first_ = row;
    first_likeness_ = std::max(LikenessOf(source), LikenessOf(target));
    // pandas numbers its columns, but no header has a time or a weight among its names.
    if (source == "0" && target == "1") first_likeness_ = Likeness::kWord;
    const std::string_view next = row[std::max(columns.source, columns.target) + 1];
    if ((NumberIn(next) && next != "2") || LooksLikeTime(next)) first_likeness_ = Likeness::kValue;
  }
  if (first_likeness_ == Likeness::kValue || row.cells == first_.cells) return;
  has_others_ = true;
  // The ids of links appear again in later rows. In a list they do not, but similar ids do.
  const auto is_first = [&](auto id) {
    return id == first_[columns.source] || id == first_[columns.target];
  };
  const bool is_title =
      first_[columns.source].find(' ') != source.npos && source.find(' ') == source.npos;
  const bool alike = id_list && first_likeness_ == Likeness::kWord && !is_title &&
                     LikenessOf(source) != Likeness::kValue;
  if (alike || is_first(source) || is_first(target)) first_likeness_ = Likeness::kValue;
}

std::string Doubts::AboutFirstRow(bool id_list) const {
  if (first_likeness_ < (has_others_ ? Likeness::kWord : Likeness::kKnownWord)) return "";
  if (id_list) return "may be a header, being unlike the other ids; give --header or --no-header";
  return "may be a header, since its ids occur nowhere else; give --no-header if it is data, or "
         "else --header with --source-column and --target-column";
}

}  // namespace linkrec

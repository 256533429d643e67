#include "client/files/column_names.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/files/cell_values.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// Each role on the left follows each on the right. A name that only says "user" or the like has the
// role "user", which follows a "followee" but is followed by a "follower".
constexpr auto kRoles = std::to_array<std::array<std::string_view, 2>>({
    {"follower", "followee followed following follows leader target"},
    {"source src", "target tgt destination dest dst"},
    {"from", "to"},
    {"start", "end"},
    {"user", "followee followed following follows friend target blocked dismissed unfollowed"},
    {"follower subscriber followedby blockedby", "user channel creator"},
    {"blocker muter", "blocked blockee muted"},
    {"trustor truster sender requester", "trustee receiver recipient addressee"},
    {"1 a", "2 b"},
});
constexpr std::string_view kIdWords = "id uid uuid guid pk";
constexpr std::string_view kUserWords = "user account profile person member node vertex";
constexpr std::string_view kNameWords = "name screen handle login email address";
// The earlier a word stands, the more surely a name with it says when the link was made.
constexpr std::string_view kTimeWords =
    "followed follow created creation create inserted added stamp time date since ts epoch at on "
    "unix utc ms";
constexpr size_t kMaxNameBytes = 64;

bool IsKnown(std::string_view word) {
  const auto has = [&](std::string_view list) { return IsAmong(word, list); };
  return std::ranges::any_of(kRoles | std::views::join, has) || has(kIdWords) || has(kUserWords) ||
         has(kNameWords) || has(kTimeWords) || has("by weight type label");
}

// If the text is known words run together, this adds them. Only the last may be a single letter.
bool AddKnownWords(std::string_view text, Cells& words) {
  for (size_t size = text.size(); size > (text.size() > 1 ? 1 : 0); --size) {
    if (!IsKnown(text.substr(0, size))) continue;
    words.emplace_back(text.substr(0, size));
    if (size == text.size() || AddKnownWords(text.substr(size), words)) return true;
    words.pop_back();
  }
  return false;
}

// Returns the name's words in lower case, without Neo4j's "(Label)" and ":type".
Cells WordsOf(std::string_view name) {
  name = name.substr(0, name.find('('));
  if (const size_t colon = name.find(':'); colon != name.npos)
    name = colon == 0 || name.ends_with("_ID") ? name.substr(colon) : name.substr(0, colon);
  std::string spaced;
  char last = ' ';
  for (const char c : name.substr(0, kMaxNameBytes)) {
    if (absl::ascii_isdigit(c) != absl::ascii_isdigit(last) ||
        (absl::ascii_isupper(c) && absl::ascii_islower(last)))
      spaced += ' ';
    spaced += absl::ascii_ispunct(c) ? ' ' : absl::ascii_tolower(c);
    last = c;
  }
  Cells words;
  for (const std::string& part : Cells(absl::StrSplit(spaced, ' ', absl::SkipEmpty()))) {
    if (!AddKnownWords(part, words)) words.push_back(part);
  }
  return words;
}

// "from_company_id" has the role "from" and the rest "company".
struct Meaning {
  explicit Meaning(const std::string& name) {
    bool is_user = false;
    for (const std::string& word : WordsOf(name)) {
      const bool id = IsAmong(word, kIdWords);
      const bool user = IsAmong(word, kUserWords);
      if (!id && !user && !IsAmong(word, kNameWords)) (IsKnown(word) ? role : rest) += word;
      is_id |= id;
      is_user |= user;
    }
    if (role.empty() && is_user) role = "user";
    // Neither "a" nor "follower_count" holds ids.
    if (!is_id && (!rest.empty() || (role.size() == 1 && !is_user))) role.clear();
  }

  std::string role;
  std::string rest;
  bool is_id = false;
};

Ends IdsAndValues(const Cells& names, const std::string& value_name) {
  std::optional<size_t> value = NumberIn(value_name) ? std::nullopt : FindColumn(names, value_name);
  if (!value) value = FindColumn(names, "value");
  std::vector<size_t> ids = value ? UsualIds(names) : std::vector<size_t>();
  // Beside "account_id", a plain "id" only numbers the rows.
  const auto names_user = [&](size_t column) { return HasWord(names[column], kUserWords); };
  if (std::ranges::any_of(ids, names_user)) std::erase_if(ids, std::not_fn(names_user));
  Ends ends;
  for (const size_t id : ids) ends.emplace_back(id, *value);
  return ends;
}

}  // namespace

bool IsAmong(std::string_view word, std::string_view list) {
  const auto is_word = [&](const auto& one) { return std::ranges::equal(one, word); };
  return list.find(word) != list.npos && std::ranges::any_of(std::views::split(list, ' '), is_word);
}

bool HasWord(std::string_view name, std::string_view list) {
  return std::ranges::any_of(WordsOf(name), [&](const auto& word) { return IsAmong(word, list); });
}

bool IsAmongInAnyCase(std::string_view word, std::string_view list) {
  return word.size() < 12 && IsAmong(absl::AsciiStrToLower(std::string(word)), list);
}

bool HasName(const Cells& cells) {
  return std::ranges::count(cells, Likeness::kName, LikenessOf) > 0;
}

Likeness LikenessOf(std::string_view cell) {
  const auto digits = std::ranges::count_if(cell, absl::ascii_isdigit);
  if (IsMissing(cell) || digits > 1 || NumberIn(cell) || cell.find('@') != cell.npos)
    return Likeness::kValue;
  const Cells words = WordsOf(cell);
  if (words.empty()) return Likeness::kWord;
  const bool known = std::ranges::all_of(words, IsKnown) && words.back().size() > 1;
  const bool says_id = IsAmong(words.back(), kIdWords);
  if (known ? says_id || (words.size() > 1 && IsAmong(words.back(), kNameWords))
            : cell.ends_with("_id") || cell.ends_with("_ID"))
    return Likeness::kName;
  return known || (says_id && words[0].size() > 1) ? Likeness::kKnownWord : Likeness::kWord;
}

// A table may also have a "source" that is a channel, so names that say "id" fit better.
Ends UsualEnds(const Cells& names, const std::string& value_name) {
  if (!value_name.empty()) return IdsAndValues(names, value_name);
  const std::vector<Meaning> meanings(names.begin(), names.end());
  Ends best;
  int best_fit = 0;
  for (const auto& [sources, targets] : kRoles) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (!IsAmong(meanings[i].role, sources)) continue;
      for (size_t j = 0; j < names.size(); ++j) {
        if (!IsAmong(meanings[j].role, targets) || meanings[i].rest != meanings[j].rest) continue;
        const bool plain = absl::EqualsIgnoreCase(names[i] + names[j], "sourcetarget");
        const int fit = plain ? 3 : 2 * (int{meanings[i].is_id} + int{meanings[j].is_id});
        if (fit > best_fit) best.clear();
        if (fit >= best_fit && best.size() < names.size()) best.emplace_back(i, j);
        best_fit = std::max(fit, best_fit);
      }
    }
  }
  return best;
}

// A name such as "id" or "user_id" fits better than one such as "user" or "screen_name".
std::vector<size_t> UsualIds(const Cells& names) {
  std::vector<size_t> ids;
  std::vector<size_t> handles;
  for (size_t i = 0; i < names.size(); ++i) {
    Cells words = WordsOf(names[i]);
    if (words.empty() || words == Cells{"name"}) continue;
    std::erase_if(words, [](const auto& word) { return IsAmong(word, kUserWords); });
    const auto all_among = [&](std::string_view list) {
      return std::ranges::all_of(words, [&](const auto& word) { return IsAmong(word, list); });
    };
    if (all_among("name screen handle login")) {
      handles.push_back(i);
    } else if (all_among(kIdWords)) {
      ids.push_back(i);
    }
  }
  // Beside linkrec's own word for the ids, an "id" may only number the rows.
  if (const auto node = FindColumn(names, "node")) return {*node};
  return ids.empty() ? handles : ids;
}

std::optional<size_t> UsualTime(const Cells& names) {
  std::optional<size_t> best;
  size_t best_rank = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    bool fits = HasWord(names[i], "created time date since ts epoch at on");
    size_t rank = kTimeWords.size();
    for (const std::string& word : WordsOf(names[i])) {
      fits &= IsAmong(word, kTimeWords);
      if (word.size() > 2) rank = std::min(rank, kTimeWords.find(word));
    }
    if (fits && (!best || rank < best_rank)) std::tie(best, best_rank) = std::pair(i, rank);
  }
  return best;
}

std::optional<size_t> FindColumn(const Cells& names, const std::string& flag) {
  const auto same = [&](const std::string& name) { return absl::EqualsIgnoreCase(name, flag); };
  size_t column = std::ranges::find(names, flag) - names.begin();
  if (column == names.size()) column = std::ranges::find_if(names, same) - names.begin();
  if (size_t number = 0; absl::SimpleAtoi(flag, &number)) column = number - 1;
  return column < names.size() && !flag.empty() ? std::optional(column) : std::nullopt;
}

std::string LabelOf(const Cells& names, size_t column) {
  const bool named = column < names.size() && !names[column].empty();
  return named ? Quoted(names[column]) : "column " + std::to_string(column + 1);
}

std::string LabelsOf(const Cells& names) {
  std::string labels;
  for (const std::string& name : names | std::views::take(12)) labels += " " + Quoted(name);
  return labels;
}

std::string FlagOf(const Cells& names, size_t column) {
  const bool plain =
      column < names.size() && names[column].find_first_of("'=>") == std::string::npos;
  return plain && FindColumn(names, names[column]) == column ? Printable(names[column])
                                                             : std::to_string(column + 1);
}

}  // namespace linkrec

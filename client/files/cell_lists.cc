#include "client/files/cell_lists.h"

#include <algorithm>
#include <optional>

#include "nlohmann/json.hpp"

namespace linkrec {
namespace {

// Cuts a quoted item off the text, which starts with its quote. A backslash escapes a character.
std::optional<std::string> TakeQuoted(std::string_view& text) {
  std::string item;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      text = Trimmed(text.substr(i + 1));
      return item;
    }
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    item += text[i];
  }
  return std::nullopt;
}

// How one kind of list is written.
struct Syntax {
  std::string_view separators, quotes, null;
};

std::optional<Cells> ItemsOf(std::string_view text, const Syntax& syntax) {
  Cells items;
  for (text = Trimmed(text); !text.empty(); text = Trimmed(text.substr(text.empty() ? 0 : 1))) {
    if (syntax.quotes.find(text[0]) != text.npos) {
      std::optional<std::string> item = TakeQuoted(text);
      if (!item || (!text.empty() && syntax.separators.find(text[0]) == text.npos))
        return std::nullopt;
      if (!item->empty()) items.push_back(*std::move(item));
      continue;
    }
    const std::string_view item = text.substr(0, text.find_first_of(syntax.separators));
    text.remove_prefix(item.size());
    // A list in brackets cannot hold another.
    if (!syntax.null.empty() && item.find_first_of("[{") == 0) return std::nullopt;
    if (!item.empty() && Trimmed(item) != syntax.null) items.emplace_back(Trimmed(item));
  }
  return items;
}

}  // namespace

bool IsBracketed(std::string_view text) {
  return (text.starts_with('[') && text.ends_with(']')) ||
         (text.starts_with('{') && text.ends_with('}'));
}

bool AddJsonItems(std::string_view text, Cells& items) {
  if (!text.starts_with('[')) return false;
  bool nested = false;
  const auto keep = [&](int depth, nlohmann::json::parse_event_t event, const nlohmann::json&) {
    nested |= depth > 0 && event != nlohmann::json::parse_event_t::value;
    return !nested;
  };
  const auto array = nlohmann::json::parse(text, keep, /*allow_exceptions=*/false);
  if (nested || !array.is_array()) return false;
  for (const auto& item : array) {
    std::string value = item.is_string() ? item.get<std::string>() : item.dump();
    if (!item.is_null() && !value.empty()) items.push_back(std::move(value));
  }
  return true;
}

bool AddListItems(std::string_view text, Cells& items) {
  if (AddJsonItems(text, items)) return true;
  Syntax syntax = {",;|", "\"", ""};
  if (IsBracketed(text)) {
    syntax = text[0] == '{' ? Syntax{",", "\"", "NULL"} : Syntax{",", "\"'", "None"};
    text = text.substr(1, text.size() - 2);
  }
  const std::optional<Cells> found = ItemsOf(text, syntax);
  if (found) items.insert(items.end(), found->begin(), found->end());
  return found.has_value();
}

}  // namespace linkrec

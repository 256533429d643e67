#include "core/base/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "fmt/core.h"

namespace linkrec {
namespace {

constexpr int32_t kNotUtf8 = -1;

struct Character {
  int32_t code;  // This is kNotUtf8 for a single stray byte.
  std::string_view bytes;
};

Character TakeCharacter(std::string_view& text) {
  int32_t code = kNotUtf8;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), text.size(), &code);
  const Character taken{length > 0 ? code : kNotUtf8, text.substr(0, length > 0 ? length : 1)};
  text.remove_prefix(taken.bytes.size());
  return taken;
}

bool IsControl(int32_t code) { return utf8proc_category(code) == UTF8PROC_CATEGORY_CC; }

// Returns true for line and paragraph separators, and for marks that change the text's direction.
bool MovesText(int32_t code) {
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

bool IsPlainName(std::string_view name, size_t most_bytes) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  return !name.empty() && name.size() <= most_bytes && std::ranges::all_of(name, allowed);
}

}  // namespace

const char* IdFault(std::string_view id) {
  static_assert(kMaxIdBytes == 256, "the message below states the limit");
  if (id.empty()) return "is empty";
  if (id.size() > kMaxIdBytes) return "is longer than 256 bytes";
  if (std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; })) return nullptr;
  while (!id.empty()) {
    const int32_t code = TakeCharacter(id).code;
    if (code == kNotUtf8) return "is not UTF-8 text";
    if (IsControl(code)) return "contains a control character";
  }
  return nullptr;
}

const char* AttributeNameFault(std::string_view name) {
  if (name.size() > kMaxAttributeNameBytes) return "is longer than 64 bytes";
  if (name.find_first_of("=!<>") != std::string_view::npos) return "has one of = ! < >";
  return IdFault(name);
}

absl::Status CheckLabel(std::string_view field, std::string_view label) {
  if (IsPlainName(label, kMaxLabelBytes)) return absl::OkStatus();
  return Error(Reason::kInvalidField, "{}: {} is not 1 to {} of the characters A-Z a-z 0-9 _ . -",
               field, Quoted(label), kMaxLabelBytes);
}

absl::Status CheckGraphName(std::string_view name) {
  if (IsPlainName(name, kMaxGraphNameBytes)) return absl::OkStatus();
  return Error(Reason::kInvalidGraphName,
               "graph: {} is not 1 to {} of the characters A-Z a-z 0-9 _ . -", Quoted(name),
               kMaxGraphNameBytes);
}

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next = TakeCharacter(text);
    if (next.code == kNotUtf8) {
      shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(next.bytes[0]));
    } else if (IsControl(next.code) || MovesText(next.code)) {
      shown += fmt::format("\\u{:04x}", next.code);
    } else {
      shown += next.bytes;
    }
  }
  return shown;
}

std::string Quoted(std::string_view text) {
  constexpr int kMaxCharacters = 64;
  std::string_view rest = text;
  for (int i = 0; i < kMaxCharacters && !rest.empty(); ++i) TakeCharacter(rest);
  text.remove_suffix(rest.size());
  return fmt::format("\"{}{}\"", Printable(text), rest.empty() ? "" : "...");
}

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += utf8proc_charwidth(TakeCharacter(text).code);
  return width;
}

}  // namespace linkrec

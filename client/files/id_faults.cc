#include "client/files/id_faults.h"

#include <algorithm>

#include "core/base/text.h"
#include "fmt/core.h"

namespace linkrec {
namespace {

bool HasOnly(std::string_view id, std::string_view characters) {
  return id.find_first_not_of(characters) == id.npos;
}

// Null if the id looks sound.
const char* Damage(std::string_view id) {
  if (id == "\\N" || id == "NULL") return "is SQL's missing value";
  const bool with_point = id.ends_with(".0") && std::ranges::count(id, '.') == 1;
  if ((with_point || id.find("E+") != id.npos) && HasOnly(id, "0123456789.,E+")) {
    return "looks like a number that a program has rounded or rewritten";
  }
  const bool bracketed = id.starts_with('[') || id.starts_with('(');
  if (bracketed && (id.find(',') != id.npos || HasOnly(id.substr(1), "0123456789"))) {
    return "looks like a list, or a part of one";
  }
  return nullptr;
}

}  // namespace

std::string FaultOfId(std::string_view id, bool exact) {
  if (const char* fault = IdFault(id)) {
    const bool encoding =
        std::string_view(fault).find("UTF-8") != id.npos || id.find('\0') != id.npos;
    return fmt::format(
        "the id {} {}{}", Quoted(id), fault,
        encoding ? "; name the file's encoding with --encoding, such as windows-1252" : "");
  }
  const char* damage = exact ? nullptr : Damage(id);
  if (damage == nullptr) return "";
  return fmt::format("the id {} {}; give --exact-ids if it is right", Quoted(id), damage);
}

}  // namespace linkrec

// How the command line spells the values of the API's enums. The words come from the enums'
// descriptors, so a new value needs no change here.

#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"

namespace linkrec {

// Returns the word for a value, such as "pi-all" for SCORER_PI_ALL. A value that only a later
// server knows is given as its number.
template <typename Enum>
std::string WordFor(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  if (known == nullptr) return std::to_string(value);
  const std::string& unspecified = known->type()->value(0)->name();
  std::string word = absl::AsciiStrToLower(known->name().substr(unspecified.rfind('_') + 1));
  std::ranges::replace(word, '_', '-');
  return word;
}

// Returns all values that the enum's descriptor lists, except the unspecified one.
template <typename Enum>
std::vector<Enum> ValuesOf() {
  std::vector<Enum> values;
  const auto* type = google::protobuf::GetEnumDescriptor<Enum>();
  for (int i = 1; i < type->value_count(); ++i) values.push_back(Enum{type->value(i)->number()});
  return values;
}

template <typename Enum>
std::vector<std::string> WordsFor() {
  std::vector<std::string> words;
  for (const Enum value : ValuesOf<Enum>()) words.push_back(WordFor(value));
  return words;
}

// Returns the value for a word, or the unspecified value if the word is unknown.
template <typename Enum>
Enum EnumFor(std::string_view word) {
  const std::vector<Enum> values = ValuesOf<Enum>();
  const auto found = std::ranges::find(values, word, WordFor<Enum>);
  return found == values.end() ? Enum() : *found;
}

}  // namespace linkrec

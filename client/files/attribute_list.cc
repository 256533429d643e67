#include "client/files/attribute_list.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "client/files/cell_values.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

constexpr size_t kEnoughDates = 10'000;

// Like the name of a column, that of an attribute can be given in upper or lower case.
bool Names(const Cells& flags, std::string_view name) {
  return std::ranges::any_of(flags, [&](const std::string& flag) {
    return absl::EqualsIgnoreCase(flag, {name.data(), name.size()});
  });
}

absl::Status Clash(const FileAttribute& attribute, ValueKind other) {
  return absl::InvalidArgumentError(fmt::format(
      "{} is a {} attribute{}, and cannot also be a {} attribute", Quoted(attribute.name),
      WordOf(attribute.kind), attribute.is_new ? "" : " of the graph", WordOf(other)));
}

}  // namespace

AttributeList::AttributeList(std::vector<FileAttribute> known, AttributeOptions options)
    : options_(std::move(options)), attributes_(std::move(known)) {
  for (size_t i = 0; i < attributes_.size(); ++i) indexes_[attributes_[i].name] = i;
}

bool AttributeList::IsChosen(std::string_view name) const {
  return options_.chosen.empty() || Names(options_.chosen, name);
}

absl::StatusOr<size_t> AttributeList::Enter(std::string_view name,
                                            std::optional<ValueKind> stated) {
  auto found = indexes_.find(absl::string_view(name.data(), name.size()));
  if (found == indexes_.end()) {
    if (attributes_.size() == kMaxAttributes) {
      return absl::InvalidArgumentError(fmt::format(
          "{} is beyond the {} attributes that a graph can have; choose some with --attribute",
          Quoted(name), kMaxAttributes));
    }
    found = indexes_.emplace(std::string(name), attributes_.size()).first;
    attributes_.push_back({.name = std::string(name), .is_new = true});
  }
  const FileAttribute& attribute = attributes_[found->second];
  if (!attribute.is_in_file) LINKREC_RETURN_IF_ERROR(Settle(found->second, stated));
  if (stated && stated != attribute.kind) return Clash(attribute, *stated);
  return found->second;
}

absl::Status AttributeList::EnterChosen() {
  if (!options_.chosen_may_lack_rows) return absl::OkStatus();
  for (const std::string& name : options_.chosen) {
    if (indexes_.contains(name)) LINKREC_RETURN_IF_ERROR(Enter(name, std::nullopt).status());
  }
  return absl::OkStatus();
}

absl::Status AttributeList::Settle(size_t index, std::optional<ValueKind> stated) {
  FileAttribute& attribute = attributes_[index];
  attribute.is_in_file = true;
  attribute.is_list = Names(options_.lists, attribute.name);
  attribute.is_verbatim = Names(options_.texts, attribute.name);
  std::vector<ValueKind> kinds;
  if (!attribute.is_new) kinds.push_back(attribute.kind);
  if (attribute.is_list || attribute.is_verbatim) kinds.push_back(ValueKind::kText);
  if (Names(options_.numbers, attribute.name)) kinds.push_back(ValueKind::kNumber);
  if (Names(options_.times, attribute.name)) kinds.push_back(ValueKind::kTime);
  if (stated) kinds.push_back(*stated);
  if (kinds.empty()) dates_[index] = {};
  attribute.kind = kinds.empty() ? ValueKind::kText : kinds[0];
  for (const ValueKind kind : kinds) {
    if (kind != attribute.kind) return Clash(attribute, kind);
  }
  return absl::OkStatus();
}

void AttributeList::Count(size_t index, const CellValues& values, size_t line) {
  if (values.empty()) return;
  attributes_[index].has_values = true;
  const auto dates = dates_.find(index);
  if (dates == dates_.end()) return;
  if (dates->second.count++ == 0) dates->second.first_line = line;
  const std::string& text = values.texts[0];
  if (values.texts.size() > 1 || NumberIn(text) || !LooksLikeTime(text)) dates_.erase(dates);
}

std::optional<AttributeList::Doubt> AttributeList::AboutDates(bool at_end) const {
  for (const auto& [index, dates] : dates_) {
    if (dates.count < (at_end ? 1 : kEnoughDates)) continue;
    const std::string& name = attributes_[index].name;
    return Doubt{index, dates.first_line,
                 fmt::format("the values of {0} look like dates; give --time '{1}' to compare them "
                             "as times, or --text '{1}' to keep them as text",
                             Quoted(name), name)};
  }
  return std::nullopt;
}

std::string AttributeList::UnmatchedFlag() const {
  Cells in_file;
  for (const FileAttribute& attribute : attributes_) {
    if (attribute.is_in_file) in_file.push_back(attribute.name);
  }
  for (const auto& [flag, names] : {std::pair("--attribute", &options_.chosen),
                                    {"--text", &options_.texts},
                                    {"--number", &options_.numbers},
                                    {"--time", &options_.times},
                                    {"--list", &options_.lists}}) {
    for (const std::string& name : *names) {
      if (!Names(in_file, name))
        return fmt::format("{} names {}, but no such attribute is read", flag, Quoted(name));
    }
  }
  return "";
}

}  // namespace linkrec

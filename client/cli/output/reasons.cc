#include "client/cli/output/reasons.h"

#include <algorithm>

#include "client/cli/output/figures.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

// The server names at most this many followers, and as many shared values.
constexpr int kMostNamed = 3;

std::string FollowersInWords(const v1::Suggestion& item) {
  const uint32_t unnamed = item.followed_by_count() - item.followed_by_size();
  if (item.followed_by().empty()) return fmt::format("followed by {} you follow", unnamed);
  return fmt::format("followed by {}{}", fmt::join(item.followed_by(), ", "),
                     unnamed > 0 ? fmt::format(" and {} more", unnamed) : "");
}

}  // namespace

std::string ReasonsInWords(const v1::Suggestion& item) {
  std::vector<std::string> parts;
  if (item.follows_you()) parts.emplace_back("follows you");
  if (item.followed_by_count() > 0) parts.push_back(FollowersInWords(item));
  for (const v1::SharedValue& shared : item.shared()) {
    const std::string start = fmt::format("same {}: ", shared.attribute());
    const auto part =
        std::ranges::find_if(parts, [&](auto& one) { return one.starts_with(start); });
    if (part == parts.end()) {
      parts.push_back(start + shared.value());
    } else {
      *part += ", " + shared.value();
    }
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::vector<std::string> ReasonColumns(Format format) {
  if (format == Format::kTable) return {"why"};
  return {"follows_you", "followed_by_count", "followed_by_1", "followed_by_2", "followed_by_3"};
}

void AddReasons(Format format, const v1::Suggestion& item, std::vector<Cell>& cells) {
  if (format == Format::kTable) {
    std::string why = ReasonsInWords(item);
    if (item.times_shown() > 0)
      why += (why.empty() ? "shown " : "; shown ") + Counted(item.times_shown(), "time");
    cells.push_back(CellUnlessEmpty(why));
    return;
  }
  cells.insert(cells.end(), {item.follows_you(), uint64_t{item.followed_by_count()}});
  for (int i = 0; i < kMostNamed; ++i)
    cells.push_back(i < item.followed_by_size() ? item.followed_by(i) : Cell());
}

std::vector<std::string> SharedColumns(Format format) {
  std::vector<std::string> columns;
  for (int i = 1; i <= kMostNamed && format != Format::kTable; ++i) {
    columns.push_back(fmt::format("shared_attribute_{}", i));
    columns.push_back(fmt::format("shared_value_{}", i));
  }
  return columns;
}

std::vector<Cell> SharedCells(Format format, const v1::Suggestion& item) {
  if (format == Format::kTable) return {};
  std::vector<Cell> cells;
  for (const v1::SharedValue& shared : item.shared())
    cells.insert(cells.end(), {shared.attribute(), shared.value()});
  cells.resize(size_t{2} * kMostNamed);
  return cells;
}

}  // namespace linkrec

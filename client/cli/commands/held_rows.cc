#include "client/cli/commands/held_rows.h"

#include <algorithm>

#include "fmt/core.h"

namespace linkrec {

absl::Status HeldRows::Add(const EdgeRow& row) {
  if (size_ == max_rows_) {
    return absl::InvalidArgumentError(
        fmt::format("is beyond the {} rows that this list can have", max_rows_));
  }
  if (text_.size() >= kMaxMebibytes << 20) {
    return absl::InvalidArgumentError(
        fmt::format("is beyond the {} MiB of ids that this list can have", kMaxMebibytes));
  }
  const std::string time = row.time ? std::to_string(*row.time) : "";
  for (const std::string_view field : {row.source, row.target, std::string_view(time)}) {
    text_.insert(text_.end(), field.begin(), field.end());
    text_.push_back('\n');
  }
  ++size_;
  return absl::OkStatus();
}

HeldRows::Row HeldRows::Take() {
  --size_;
  Row row{TakeField(), TakeField()};
  if (const std::string time = TakeField(); !time.empty()) row.time = std::stoll(time);
  return row;
}

std::string HeldRows::TakeField() {
  const auto end = std::ranges::find(text_, '\n');
  std::string field(text_.begin(), end);
  text_.erase(text_.begin(), end + 1);
  return field;
}

}  // namespace linkrec

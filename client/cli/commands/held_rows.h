#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "client/files/edge_reader.h"

namespace linkrec {

// A queue of the rows that a command must read to the end before it sends the first. They take
// hardly more memory than their ids have bytes.
class HeldRows {
 public:
  static constexpr size_t kMaxRows = 10'000'000;
  static constexpr size_t kMaxMebibytes = 256;

  struct Row {
    std::string source;
    std::string target;
    std::optional<int64_t> time;
  };

  explicit HeldRows(size_t max_rows = kMaxRows) : max_rows_(max_rows) {}

  // Fails, with the end of a sentence about the row, if it is beyond a limit.
  absl::Status Add(const EdgeRow& row);

  // Removes the oldest row, which must exist.
  Row Take();

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  std::string TakeField();

  size_t max_rows_;
  size_t size_ = 0;
  std::deque<char> text_;  // Each row has three fields, and each field ends with a newline.
};

}  // namespace linkrec

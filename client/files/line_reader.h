#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linkrec {

// The lines of a UTF-8 file, or of standard input for the path "-".
class LineReader {
 public:
  static absl::StatusOr<LineReader> Open(const std::string& path);

  // The next line without its end (LF, CRLF or CR), valid until the next call; nothing at the end.
  absl::StatusOr<std::optional<std::string_view>> Next();

  // A failure that names the file and the latest line.
  absl::Status Fault(std::string_view cause) const;

 private:
  using File = std::unique_ptr<FILE, int (*)(FILE*)>;

  LineReader(std::string name, File file) : name_(std::move(name)), file_(std::move(file)) {}

  absl::Status Refill();

  std::string name_;
  File file_;
  std::string buffer_;
  size_t start_ = 0;  // of what has not been returned yet
  size_t line_number_ = 0;
  bool at_end_ = false;
};

}  // namespace linkrec

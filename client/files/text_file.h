#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linkrec {

// The lines of a file, or of standard input for the path "-", as UTF-8. The file may be gzipped.
// Its encoding is what its byte-order mark says, or else the one given, or else UTF-8, which is
// passed on unchecked.
class TextFile {
 public:
  static absl::StatusOr<TextFile> Open(const std::string& path, const std::string& encoding = "");
  TextFile(TextFile&&) noexcept;
  TextFile& operator=(TextFile&&) noexcept;
  ~TextFile();

  const std::string& name() const { return name_; }
  // The first bytes, unzipped but not decoded.
  std::string_view head() const { return head_; }
  // Whether it has a byte-order mark, or a line so far ended in CR.
  bool has_windows_marks() const { return has_windows_marks_; }

  // The next line without its end (LF, CRLF or CR), valid until the next call; nothing at the end.
  absl::StatusOr<std::optional<std::string_view>> Next();
  size_t line_number() const { return line_number_; }

  // The lines that Next will return: `count` of them, unless the file ends or they are very long.
  absl::StatusOr<const std::deque<std::string>*> Peek(size_t count);

  // A failure that names the file and a line.
  absl::Status Fault(size_t line, std::string_view cause) const;

  // Unknown for a pipe.
  std::optional<double> ShareRead() const;

 private:
  class Decoder;

  TextFile(std::string name, std::unique_ptr<Decoder> decoder);
  absl::StatusOr<std::optional<std::string_view>> Cut();

  std::string name_;
  std::unique_ptr<Decoder> decoder_;
  std::string head_;
  bool has_windows_marks_ = false;

  std::string buffer_;
  size_t start_ = 0;  // of what has not been cut off yet
  bool at_end_ = false;
  std::deque<std::string> peeked_;
  std::string returned_;
  size_t line_number_ = 0;
};

}  // namespace linkrec

#pragma once

#include <unicode/ucnv.h>
#include <zlib.h>

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "core/base/error.h"

namespace linkrec {

using Lines = std::deque<std::string>;

// The lines of a file, or of standard input for the path "-", as UTF-8. The file may be gzipped.
// Its encoding is what its byte-order mark says, or else the one given, or else UTF-8, which is
// passed on unchecked.
class TextFile {
 public:
  // Must be called once, before any other method. The object must not be moved afterwards.
  absl::Status Open(const std::string& path, const std::string& encoding);

  const std::string& name() const { return name_; }
  // Returns the file's first bytes, unzipped but not decoded.
  std::string_view head() const { return head_; }
  // Returns true if the file has a byte-order mark, or if a line so far has ended in CR.
  bool has_windows_marks() const { return has_windows_marks_; }

  // Returns the next line without its LF, CRLF or CR, or nothing. It is valid until the next call.
  absl::StatusOr<std::optional<std::string_view>> Next();
  size_t line_number() const { return line_number_; }

  // Returns the next `count` lines without using them up, or fewer if they end or are very long.
  absl::StatusOr<const Lines*> Peek(size_t count);

  // Returns an error that names the file and a line.
  absl::Status Fault(size_t line, std::string_view cause) const;

  // Returns the share of the file that has been read, which is unknown for a pipe.
  std::optional<double> ShareRead() const;

 private:
  absl::Status Unreadable(std::string_view cause) const;
  absl::Status ReadChunk();
  absl::Status DecodeChunk();
  absl::StatusOr<std::optional<std::string_view>> Cut(size_t number);

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
  off_t size_ = 0;
  std::string chunk_;  // These bytes have been read, but not decoded yet.
  std::string head_;
  bool has_windows_marks_ = false;

  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();

  std::string buffer_;
  size_t start_ = 0;  // The text that has not been cut into lines starts here.
  bool at_end_ = false;
  Lines peeked_;
  std::string returned_;
  size_t line_number_ = 0;
};

}  // namespace linkrec

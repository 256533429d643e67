#include "client/files/line_reader.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/base/error.h"

namespace linkrec {
namespace {

constexpr size_t kMaxLineBytes = 1 << 20;
constexpr size_t kChunkBytes = 1 << 16;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

absl::Status Unreadable(std::string_view name) {
  return absl::InvalidArgumentError(
      fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
}

}  // namespace

absl::StatusOr<LineReader> LineReader::Open(const std::string& path) {
  if (path == "-") return LineReader("standard input", File(stdin, [](FILE*) { return 0; }));
  File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file == nullptr) return Unreadable(path);
  return LineReader(path, std::move(file));
}

absl::Status LineReader::Refill() {
  buffer_.erase(0, start_);
  start_ = 0;
  const size_t kept = buffer_.size();
  if (kept > kMaxLineBytes) return Fault("is longer than 1 MiB");
  buffer_.resize(kept + kChunkBytes);
  buffer_.resize(kept + std::fread(buffer_.data() + kept, 1, kChunkBytes, file_.get()));
  at_end_ = buffer_.size() == kept;
  return std::ferror(file_.get()) == 0 ? absl::OkStatus() : Unreadable(name_);
}

absl::StatusOr<std::optional<std::string_view>> LineReader::Next() {
  ++line_number_;
  while (true) {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const size_t length =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    // One byte past the line's end must be known, to tell CR from CRLF.
    if (length + 1 >= rest.size() && !at_end_) {
      LINKREC_RETURN_IF_ERROR(Refill());
      continue;
    }
    if (rest.empty()) return std::nullopt;
    start_ += std::min(rest.size(), length + (rest.substr(length, 2) == "\r\n" ? 2 : 1));
    std::string_view line = rest.substr(0, length);
    if (line_number_ == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(3);
    return line;
  }
}

absl::Status LineReader::Fault(std::string_view cause) const {
  return absl::InvalidArgumentError(fmt::format("{}, line {}: {}", name_, line_number_, cause));
}

}  // namespace linkrec

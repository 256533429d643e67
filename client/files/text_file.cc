#include "client/files/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "core/base/text.h"

namespace linkrec {
namespace {

// An adjacency list can have a million ids on a line.
constexpr size_t kMaxLineBytes = 64 << 20;
constexpr size_t kMostPeekedBytes = 1 << 20;
constexpr size_t kChunkBytes = 1 << 16;
constexpr size_t kHeadBytes = 1024;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace

// zlib passes plain files through unchanged. ICU reads the byte-order mark and converts the text.
absl::Status TextFile::Open(const std::string& path, const std::string& encoding) {
  name_ = path == "-" ? "standard input" : path;
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return Unreadable(std::generic_category().message(errno));
  struct stat about {};
  if (fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode)) size_ = about.st_size;
  file_.reset(gzdopen(descriptor, "rb"));
  LINKREC_RETURN_IF_ERROR(ReadChunk());
  head_ = chunk_.substr(0, kHeadBytes);
  UErrorCode error = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(head_.data(), head_.size(), nullptr, &error);
  has_windows_marks_ = marked != nullptr;
  if (marked == nullptr && encoding.empty()) return absl::OkStatus();
  from_.adoptInstead(ucnv_open(marked != nullptr ? marked : encoding.c_str(), &error));
  to_.adoptInstead(ucnv_open("UTF-8", &error));
  if (U_FAILURE(error)) return Unreadable("--encoding " + Quoted(encoding) + " is unknown");
  ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &error);
  return absl::OkStatus();
}

absl::Status TextFile::ReadChunk() {
  chunk_.resize(kChunkBytes);
  chunk_.resize(std::max(gzread(file_.get(), chunk_.data(), chunk_.size()), 0));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) return Unreadable(std::generic_category().message(errno));
  return error == Z_OK ? absl::OkStatus() : Unreadable("its gzip data is damaged or cut short");
}

absl::Status TextFile::DecodeChunk() {
  at_end_ = chunk_.empty();
  if (from_.isNull()) buffer_ += chunk_;
  const char* source = chunk_.data();
  for (bool more = from_.isValid(); more;) {
    std::array<char, kChunkBytes> text;
    char* target = text.data();
    UErrorCode error = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, text.data() + text.size(), &source,
                   chunk_.data() + chunk_.size(), pivot_.data(), &pivot_source_, &pivot_target_,
                   pivot_.data() + pivot_.size(), /*reset=*/0, static_cast<UBool>(at_end_), &error);
    buffer_.append(text.data(), target);
    more = error == U_BUFFER_OVERFLOW_ERROR;
    if (!more && U_FAILURE(error))
      return Unreadable("not all of it fits its encoding; check --encoding");
  }
  return at_end_ ? absl::OkStatus() : ReadChunk();
}

absl::StatusOr<std::optional<std::string_view>> TextFile::Cut(size_t number) {
  size_t length = 0;
  while (true) {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    while (length < rest.size() && rest[length] != '\n' && rest[length] != '\r') ++length;
    // One byte past the line's end must be known, to tell CR from CRLF.
    if (length + 1 < rest.size() || at_end_) break;
    if (length > kMaxLineBytes) return Fault(number, "is longer than 64 MiB");
    buffer_.erase(0, std::exchange(start_, 0));
    LINKREC_RETURN_IF_ERROR(DecodeChunk());
  }
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty()) return std::nullopt;
  const std::string_view end = rest.substr(length, 2);
  has_windows_marks_ |= end.starts_with('\r');
  start_ += std::min(rest.size(), length + (end == "\r\n" ? 2 : 1));
  std::string_view line = rest.substr(0, length);
  // Any line may start with a byte-order mark, because such files get joined by `cat`.
  if (has_windows_marks_ && line.starts_with(kByteOrderMark))
    line.remove_prefix(kByteOrderMark.size());
  return line;
}

absl::StatusOr<std::optional<std::string_view>> TextFile::Next() {
  ++line_number_;
  if (peeked_.empty()) return Cut(line_number_);
  returned_ = std::move(peeked_.front());
  peeked_.pop_front();
  return returned_;
}

absl::StatusOr<const Lines*> TextFile::Peek(size_t count) {
  for (size_t bytes = 0; peeked_.size() < count && bytes < kMostPeekedBytes;) {
    LINKREC_ASSIGN_OR_RETURN(const auto line, Cut(line_number_ + peeked_.size() + 1));
    if (!line) break;
    bytes += peeked_.emplace_back(*line).size();
  }
  return &peeked_;
}

absl::Status TextFile::Fault(size_t line, std::string_view cause) const {
  return absl::InvalidArgumentError(fmt::format("{}, line {}: {}", name_, line, cause));
}

absl::Status TextFile::Unreadable(std::string_view cause) const {
  return absl::InvalidArgumentError(fmt::format("cannot read {}: {}", name_, cause));
}

std::optional<double> TextFile::ShareRead() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0 * gzoffset(file_.get()) / size_, 1.0);
}

}  // namespace linkrec

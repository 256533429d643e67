#include "client/files/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// An adjacency list can have a million ids on a line.
constexpr size_t kMaxLineBytes = 64 << 20;
constexpr size_t kMostPeekedBytes = 1 << 20;
constexpr size_t kChunkBytes = 1 << 16;
constexpr size_t kHeadBytes = 1024;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

absl::Status Unreadable(std::string_view name, std::string_view cause) {
  return absl::InvalidArgumentError(fmt::format("cannot read {}: {}", name, cause));
}

}  // namespace

// zlib passes on what is not gzipped, and ICU reads the byte-order mark and converts.
class TextFile::Decoder {
 public:
  explicit Decoder(int descriptor) : file_(gzdopen(descriptor, "rb"), gzclose) {
    if (struct stat about{}; fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode)) {
      size_ = about.st_size;
    }
  }

  // Reads the first chunk, and settles the encoding.
  absl::Status Start(const std::string& encoding) {
    LINKREC_RETURN_IF_ERROR(ReadChunk());
    UErrorCode error = U_ZERO_ERROR;
    const char* marked = ucnv_detectUnicodeSignature(raw_.data(), raw_.size(), nullptr, &error);
    marked_ = marked != nullptr;
    if (!marked_ && encoding.empty()) return absl::OkStatus();
    from_.adoptInstead(ucnv_open(marked_ ? marked : encoding.c_str(), &error));
    to_.adoptInstead(ucnv_open("UTF-8", &error));
    if (U_FAILURE(error)) {
      return absl::InvalidArgumentError(fmt::format("--encoding {} is unknown", Quoted(encoding)));
    }
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &error);
    return absl::OkStatus();
  }

  const std::string& chunk() const { return raw_; }
  bool marked() const { return marked_; }

  // Appends the next chunk's text. False once there is no more.
  absl::StatusOr<bool> Append(std::string& text) {
    const bool last = raw_.empty();
    if (from_.isNull()) {
      text += raw_;
    } else {
      LINKREC_RETURN_IF_ERROR(Convert(last, text));
    }
    if (!last) LINKREC_RETURN_IF_ERROR(ReadChunk());
    return !last;
  }

  std::optional<double> ShareRead() const {
    if (size_ == 0) return std::nullopt;
    return std::min(1.0 * gzoffset(file_.get()) / size_, 1.0);
  }

 private:
  absl::Status ReadChunk() {
    raw_.resize(kChunkBytes);
    raw_.resize(std::max(gzread(file_.get(), raw_.data(), raw_.size()), 0));
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error == Z_OK) return absl::OkStatus();
    return absl::InvalidArgumentError(error == Z_ERRNO ? std::generic_category().message(errno)
                                                       : "its gzip data is damaged or cut short");
  }

  absl::Status Convert(bool last, std::string& text) {
    const char* source = raw_.data();
    UErrorCode error = U_BUFFER_OVERFLOW_ERROR;
    while (error == U_BUFFER_OVERFLOW_ERROR) {
      const size_t before = text.size();
      text.resize(before + kChunkBytes);
      char* target = text.data() + before;
      error = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, text.data() + text.size(), &source,
                     raw_.data() + raw_.size(), pivot_.data(), &pivot_source_, &pivot_target_,
                     pivot_.data() + pivot_.size(), /*reset=*/0, static_cast<UBool>(last), &error);
      text.resize(target - text.data());
    }
    if (U_SUCCESS(error)) return absl::OkStatus();
    error = U_ZERO_ERROR;
    return absl::InvalidArgumentError(fmt::format("it is not all {} text; check --encoding",
                                                  ucnv_getName(from_.getAlias(), &error)));
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  off_t size_ = 0;
  std::string raw_;
  bool marked_ = false;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
};

TextFile::TextFile(std::string name, std::unique_ptr<Decoder> decoder)
    : name_(std::move(name)),
      decoder_(std::move(decoder)),
      head_(decoder_->chunk().substr(0, kHeadBytes)),
      has_windows_marks_(decoder_->marked()) {}

TextFile::TextFile(TextFile&&) noexcept = default;
TextFile& TextFile::operator=(TextFile&&) noexcept = default;
TextFile::~TextFile() = default;

absl::StatusOr<TextFile> TextFile::Open(const std::string& path, const std::string& encoding) {
  const std::string name = path == "-" ? "standard input" : path;
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return Unreadable(name, std::generic_category().message(errno));
  auto decoder = std::make_unique<Decoder>(descriptor);
  if (const absl::Status status = decoder->Start(encoding); !status.ok()) {
    return Unreadable(name, MessageOf(status));
  }
  return TextFile(name, std::move(decoder));
}

absl::StatusOr<std::optional<std::string_view>> TextFile::Cut() {
  size_t length = 0;
  while (true) {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    while (length < rest.size() && rest[length] != '\n' && rest[length] != '\r') ++length;
    // One byte past the line's end must be known, to tell CR from CRLF.
    if (length + 1 < rest.size() || at_end_) break;
    if (length > kMaxLineBytes)
      return Fault(line_number_ + peeked_.size() + 1, "is longer than 64 MiB");
    buffer_.erase(0, std::exchange(start_, 0));
    const absl::StatusOr<bool> more = decoder_->Append(buffer_);
    if (!more.ok()) return Unreadable(name_, MessageOf(more.status()));
    at_end_ = !*more;
  }
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty()) return std::nullopt;
  const std::string_view end = rest.substr(length, 2);
  has_windows_marks_ |= end.starts_with('\r');
  start_ += std::min(rest.size(), length + (end == "\r\n" ? 2 : 1));
  std::string_view line = rest.substr(0, length);
  // Not only the first line: files that have one get joined by `cat`.
  if (has_windows_marks_ && line.starts_with(kByteOrderMark))
    line.remove_prefix(kByteOrderMark.size());
  return line;
}

absl::StatusOr<std::optional<std::string_view>> TextFile::Next() {
  if (peeked_.empty()) {
    auto line = Cut();
    ++line_number_;
    return line;
  }
  ++line_number_;
  returned_ = std::move(peeked_.front());
  peeked_.pop_front();
  return returned_;
}

absl::StatusOr<const std::deque<std::string>*> TextFile::Peek(size_t count) {
  for (size_t bytes = 0; peeked_.size() < count && bytes < kMostPeekedBytes;) {
    LINKREC_ASSIGN_OR_RETURN(const auto line, Cut());
    if (!line) break;
    bytes += peeked_.emplace_back(*line).size();
  }
  return &peeked_;
}

absl::Status TextFile::Fault(size_t line, std::string_view cause) const {
  return absl::InvalidArgumentError(fmt::format("{}, line {}: {}", name_, line, cause));
}

std::optional<double> TextFile::ShareRead() const { return decoder_->ShareRead(); }

}  // namespace linkrec

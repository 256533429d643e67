#include "core/base/secrets.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "fmt/format.h"

namespace linkrec {

absl::StatusOr<std::string> ReadSecretFile(std::string_view flag, const std::string& path) {
  constexpr size_t kMostBytes = 1 << 20;
  if (path.empty()) return "";
  std::string text(kMostBytes, '\0');
  errno = 0;
  std::ifstream file(path, std::ios::binary);
  text.resize(file.read(text.data(), text.size()).gcount());
  if (!file.eof() || text.empty()) {
    std::string cause = text.empty() ? "it is empty" : "it has 1 MiB or more";
    if (errno != 0) cause = std::generic_category().message(errno);
    return absl::InvalidArgumentError(fmt::format("{}: cannot read the file: {}", flag, cause));
  }
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

bool IsToken(std::string_view text) {
  return text.size() >= 16 && text.size() <= 512 && std::ranges::all_of(text, [](char c) {
           return absl::ascii_isalnum(c) ||
                  std::string_view("-._~+/=").find(c) != std::string_view::npos;
         });
}

std::string RandomName() {
  std::string bytes(16, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw std::system_error(errno, std::generic_category());
  return absl::BytesToHexString(bytes);
}

}  // namespace linkrec

#include "server/access/tokens.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

constexpr std::array kRoles = {Role::kMetrics, Role::kRead, Role::kWrite, Role::kAdmin};

std::string_view NameOfRole(Role role) {
  switch (role) {
    case Role::kMetrics:
      return "metrics";
    case Role::kRead:
      return "read";
    case Role::kWrite:
      return "write";
    case Role::kAdmin:
      return "admin";
  }
  return "";
}

std::string AllRoleNames() {
  std::array<std::string_view, kRoles.size()> names;
  std::ranges::transform(kRoles, names.begin(), NameOfRole);
  return fmt::format("{}", fmt::join(names, ", "));
}

absl::Status WriteNewToken(const std::string& path) {
  const std::string line = RandomName() + "\n";
  const std::string draft = path + ".new";
  unlink(draft.c_str());
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool written = file >= 0 && write(file, line.data(), line.size()) == std::ssize(line) &&
                       fsync(file) == 0 && rename(draft.c_str(), path.c_str()) == 0;
  const std::string cause = std::generic_category().message(errno);
  if (file >= 0) close(file);
  if (written) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("--own-token-file: cannot write {}: {}", path, cause));
}

}  // namespace

Tokens::Digest Tokens::DigestOf(std::string_view token) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

void Tokens::Add(Role role, std::string_view token) {
  entries_.emplace_back(DigestOf(token), role);
}

absl::Status Tokens::Parse(std::string_view source, std::string_view text) {
  const size_t before = entries_.size();
  const std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  for (size_t line = 0; line < lines.size(); ++line) {
    const std::vector<std::string> entries = absl::StrSplit(
        lines[line].substr(0, lines[line].find('#')), absl::ByAnyChar(", \t\r"), absl::SkipEmpty());
    for (const std::string& entry : entries) {
      const size_t colon = entry.find(':');
      const auto* role = std::ranges::find(kRoles, entry.substr(0, colon), NameOfRole);
      if (colon == std::string::npos || role == kRoles.end() || !IsToken(entry.substr(colon + 1))) {
        return absl::InvalidArgumentError(
            fmt::format("{}, line {}: expected ROLE:TOKEN, with a role of {}, and a token of {}",
                        source, line + 1, AllRoleNames(), kTokenForm));
      }
      Add(*role, entry.substr(colon + 1));
    }
  }
  if (entries_.size() > before) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} has no token", source));
}

absl::Status Tokens::Check(std::string_view token, Role needed) const {
  const Digest digest = DigestOf(token);
  std::optional<Role> role;
  for (const auto& [known, known_role] : entries_) {
    const bool same = CRYPTO_memcmp(known.data(), digest.data(), digest.size()) == 0;
    role = std::max(role, same ? std::optional(known_role) : std::nullopt);
  }
  if (!role) {
    return MakeError(Reason::kTokenRefused, token.empty()
                                                ? "this server needs a token"
                                                : "the token is not one of this server's");
  }
  if (*role >= needed) return absl::OkStatus();
  return Error(Reason::kRoleTooLow, "this call needs the role {}, and the token has {}",
               NameOfRole(needed), NameOfRole(*role));
}

absl::Status AddOwnToken(const std::string& path, Tokens& tokens) {
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown)) LINKREC_RETURN_IF_ERROR(WriteNewToken(path));
  LINKREC_ASSIGN_OR_RETURN(std::string token, ReadSecretFile("--own-token-file", path));
  absl::StripAsciiWhitespace(&token);
  if (!IsToken(token)) {
    return absl::InvalidArgumentError(
        fmt::format("--own-token-file: expected one token of {}", kTokenForm));
  }
  tokens.Add(Role::kAdmin, token);
  return absl::OkStatus();
}

}  // namespace linkrec

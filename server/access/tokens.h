#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace linkrec {

// Each role may do all that the earlier ones may.
enum class Role { kMetrics, kRead, kWrite, kAdmin };

// The bearer tokens that a server accepts. Only their digests are kept, and no error message
// contains a token.
class Tokens {
 public:
  // Adds each ROLE:TOKEN of the text; they are separated by blanks, commas or lines, and # starts a
  // comment. Fails if there is none. `source` names the text in messages.
  absl::Status Parse(std::string_view source, std::string_view text);
  void Add(Role role, std::string_view token);

  bool empty() const { return entries_.empty(); }

  // Fails unless the token has at least that role. Its time does not reveal how much was right.
  absl::Status Check(std::string_view token, Role needed) const;

 private:
  using Digest = std::array<unsigned char, 32>;
  static Digest DigestOf(std::string_view token);

  std::vector<std::pair<Digest, Role>> entries_;
};

// Adds the token in the file as an admin's. If the file is missing, it is first made with a new
// token, and only its owner can read it.
absl::Status AddOwnToken(const std::string& path, Tokens& tokens);

}  // namespace linkrec

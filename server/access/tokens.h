#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace linkrec {

// Each may do all that the earlier ones may.
enum class Role { kMetrics, kRead, kWrite, kAdmin };

// The bearer tokens that a server accepts. It keeps only their digests, and no message of its has a
// token in it.
class Tokens {
 public:
  // Adds each ROLE:TOKEN of the text; they are separated by blanks, commas or lines, and # starts a
  // comment. Fails if there is none. `source` names the text in messages.
  absl::Status Parse(std::string_view source, std::string_view text);
  void Add(Role role, std::string_view token);

  bool empty() const { return entries_.empty(); }

  // Takes the same time however much of a token is right.
  absl::Status Check(std::string_view token, Role needed) const;

 private:
  using Digest = std::array<unsigned char, 32>;
  static Digest DigestOf(std::string_view token);

  std::vector<std::pair<Digest, Role>> entries_;
};

// The token in the file, which is first made, for its owner alone, if it is missing.
absl::Status AddOwnToken(const std::string& path, Tokens& tokens);

}  // namespace linkrec

#include "server/access/call_context.h"

#include "absl/strings/match.h"

namespace linkrec {

std::string_view BearerToken(std::string_view authorization) {
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, kScheme)) return "";
  return authorization.substr(kScheme.size());
}

}  // namespace linkrec

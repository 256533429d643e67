#include "server/handlers/list_token.h"

#include <openssl/crypto.h>

#include <atomic>

#include "absl/strings/escaping.h"
#include "absl/time/clock.h"
#include "core/base/error.h"
#include "core/engine/sha256.h"

namespace linkrec {
namespace {

constexpr char kVersion = 1;
constexpr size_t kSealBytes = 16;

}  // namespace

std::string ListTokens::SealOf(std::string_view user, std::string_view body) const {
  std::string covered;
  PutVarint(covered, graph_);
  PutString(covered, user);
  covered += body;
  return HmacSha256(key_, covered).substr(0, kSealBytes);
}

std::string ListTokens::Make(std::string_view user, Revision revision,
                             const ServedList& list) const {
  std::string body(1, kVersion);
  PutVarint(body, revision);
  Put(body, list);
  return absl::WebSafeBase64Escape(body + SealOf(user, body));
}

absl::StatusOr<ListTokens::Contents> ListTokens::Read(std::string_view user,
                                                      const std::string& token) const {
  std::string bytes;
  if (absl::WebSafeBase64Unescape(token, &bytes) && bytes.size() > kSealBytes &&
      absl::WebSafeBase64Escape(bytes) == token) {
    const std::string_view body(bytes.data(), bytes.size() - kSealBytes);
    const std::string seal = SealOf(user, body);
    if (CRYPTO_memcmp(seal.data(), bytes.data() + body.size(), kSealBytes) == 0 &&
        body[0] == kVersion) {
      ByteReader reader(body.substr(1));
      Contents contents{reader.Varint()};
      linkrec::Read(reader, contents.list);
      if (reader.complete()) return contents;
    }
  }
  return Error(Reason::kListTokenRefused,
               "list_token: is not the token of a list that this graph has made for that node");
}

ListId NewListId() {
  static std::atomic<uint64_t> serial = 0;
  return ListIdAt(absl::ToUnixMicros(absl::Now()), ++serial);
}

}  // namespace linkrec

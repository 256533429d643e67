#include "server/handlers/page_token.h"

#include <zlib.h>

#include "absl/strings/escaping.h"
#include "core/base/bytes.h"
#include "core/base/error.h"

namespace linkrec {

// A token is base64 of the position and a checksum that also covers the graph and the listing.
std::string MakePageToken(GraphKey graph, std::string_view listing, std::string_view position) {
  std::string covered;
  PutVarint(covered, graph);
  PutString(covered, listing);
  covered += position;
  std::string bytes(position);
  PutBigEndian<uint32_t>(
      bytes, crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size()));
  return absl::WebSafeBase64Escape(bytes);
}

absl::StatusOr<std::string> ReadPageToken(GraphKey graph, std::string_view listing,
                                          const std::string& token) {
  std::string position;
  if (token.empty()) return position;
  if (absl::WebSafeBase64Unescape(token, &position) && position.size() > sizeof(uint32_t)) {
    position.resize(position.size() - sizeof(uint32_t));
    if (MakePageToken(graph, listing, position) == token) return position;
  }
  return Error(Reason::kInvalidField, "page_token: is not from the previous page of this listing");
}

}  // namespace linkrec

// The tokens that stand for lists in reports of what was shown. A token is web-safe base64 of a
// version byte, the revision, the ServedList, and 16 bytes of an HMAC-SHA256 that also covers the
// graph and the user's id. So it holds no id, and cannot be made or changed without the graph's
// key.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/graph/catalog.h"

namespace linkrec {

// Makes and checks the tokens of one graph. It is thread-safe.
class ListTokens {
 public:
  ListTokens(std::string key, GraphKey graph) : key_(std::move(key)), graph_(graph) {}

  // What a token says.
  struct Contents {
    Revision revision = 0;  // The list was made from this one.
    ServedList list;
  };

  std::string Make(std::string_view user, Revision revision, const ServedList& list) const;
  // Fails with LIST_TOKEN_REFUSED unless Make has given that token for that user.
  absl::StatusOr<Contents> Read(std::string_view user, const std::string& token) const;

 private:
  std::string SealOf(std::string_view user, std::string_view body) const;

  std::string key_;
  GraphKey graph_;
};

// Returns an id for a list that is made now.
ListId NewListId();

}  // namespace linkrec

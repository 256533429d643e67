#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "core/graph/types.h"

namespace linkrec {

// The order of a TimeList. The numbers of the nodes only settle equal times.
inline bool NewerFirst(const LinkEdit& a, const LinkEdit& b) {
  return std::tie(a.time, a.source, a.target) > std::tie(b.time, b.source, b.target);
}

// An immutable list of links, newest first. It is safe to share between threads, and a copy costs
// one reference count. A long list is cut into pieces, so that an edit copies only one of them.
class TimeList {
 public:
  static constexpr size_t kLongestPiece = 2048;

  // Returns this list without `removed` and with `added`, which are both in the list's order. A
  // removed link that the list does not have is ignored.
  TimeList With(std::span<const LinkEdit> removed, std::span<const LinkEdit> added) const;

  size_t size() const { return body_ == nullptr ? 0 : body_->size; }
  bool empty() const { return body_ == nullptr; }

  // The newest link has the rank 0.
  const LinkEdit& operator[](size_t rank) const {
    return body_->pieces.empty() ? body_->links[rank] : InPieces(rank);
  }

 private:
  struct Body;
  struct Piece {
    size_t first_rank;
    std::shared_ptr<const Body> body;
  };
  // A body has either links or at least two pieces. The bodies of those have links.
  struct Body {
    size_t size;
    std::vector<LinkEdit> links;
    std::vector<Piece> pieces;
  };

  const LinkEdit& InPieces(size_t rank) const;

  std::shared_ptr<const Body> body_;
};

}  // namespace linkrec

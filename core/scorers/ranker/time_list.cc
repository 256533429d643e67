#include "core/scorers/ranker/time_list.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace linkrec {
namespace {

using Links = std::span<const LinkEdit>;

std::vector<LinkEdit> Edited(Links links, Links removed, Links added) {
  std::vector<LinkEdit> edited;
  edited.reserve(links.size() + added.size());
  std::ranges::set_difference(links, removed, std::back_inserter(edited), NewerFirst);
  std::ranges::inplace_merge(edited, edited.insert(edited.end(), added.begin(), added.end()),
                             NewerFirst);
  return edited;
}

// Takes the links that come before `limit` off the front of `links`, and returns them.
Links TakeBefore(const LinkEdit& limit, Links& links) {
  const Links taken(links.begin(), std::ranges::lower_bound(links, limit, NewerFirst));
  links = links.subspan(taken.size());
  return taken;
}

}  // namespace

TimeList TimeList::With(Links removed, Links added) const {
  std::vector<Piece> pieces;
  size_t total = 0;
  const auto append = [&](std::shared_ptr<const Body> body) {
    const size_t first_rank = std::exchange(total, total + body->size);
    pieces.push_back({first_rank, std::move(body)});
  };
  const auto append_links = [&](Links links) {
    for (size_t parts = (links.size() + kLongestPiece - 1) / kLongestPiece; parts > 0; --parts) {
      const Links part = links.first(links.size() / parts);
      append(std::make_shared<const Body>(Body{part.size(), {part.begin(), part.end()}}));
      links = links.subspan(part.size());
    }
  };

  if (empty() || body_->pieces.empty()) {
    append_links(Edited(empty() ? Links() : Links(body_->links), removed, added));
  } else {
    const std::vector<Piece>& old = body_->pieces;
    for (size_t i = 0; i < old.size(); ++i) {
      const auto take = [&](Links& links) {
        return links.empty() || i + 1 == old.size() ? std::exchange(links, {})
                                                    : TakeBefore(old[i + 1].body->links[0], links);
      };
      const Links its_removed = take(removed);
      const Links its_added = take(added);
      if (its_removed.empty() && its_added.empty()) {
        append(old[i].body);
      } else {
        append_links(Edited(old[i].body->links, its_removed, its_added));
      }
    }
  }
  TimeList list;
  if (pieces.size() == 1) {
    list.body_ = std::move(pieces[0].body);
  } else if (!pieces.empty()) {
    list.body_ = std::make_shared<const Body>(Body{total, {}, std::move(pieces)});
  }
  return list;
}

const LinkEdit& TimeList::InPieces(size_t rank) const {
  const Piece& piece = *--std::ranges::upper_bound(body_->pieces, rank, {}, &Piece::first_rank);
  return piece.body->links[rank - piece.first_rank];
}

}  // namespace linkrec

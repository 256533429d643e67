#include "core/graph/link_changes.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace linkrec {
namespace {

// Replaces `links` by those in the runs of `list` that `other` does not share.
void ListUnshared(NodeId source, const NeighborList& list, const NeighborList& other,
                  std::vector<LinkEdit>& links) {
  links.clear();
  const auto append = [&](Run run) {
    for (size_t i = 0; i < run.nodes.size(); ++i)
      links.push_back({source, run.nodes[i], run.TimeAt(i)});
  };
  list.DiffRuns(other, append, [](NodeId) {});
}

bool ByTargetAndTime(const LinkEdit& a, const LinkEdit& b) {
  return std::pair(a.target, a.time) < std::pair(b.target, b.time);
}

}  // namespace

LinkChanges LinkChanges::Between(const Graph& before, const Graph& after) {
  if (before.node_count() > after.node_count()) {
    LinkChanges reverse = Between(after, before);
    return {std::move(reverse.added), std::move(reverse.removed)};
  }
  LinkChanges changes;
  const NeighborList none;
  std::vector<LinkEdit> old_links;
  std::vector<LinkEdit> new_links;
  after.out_lists().ForEachUnshared(before.out_lists(), [&](NodeId source) {
    const NeighborList& old = source < before.node_count() ? before.Out(source) : none;
    if (old.SharesAllWith(after.Out(source))) return;
    ListUnshared(source, old, after.Out(source), old_links);
    ListUnshared(source, after.Out(source), old, new_links);
    std::ranges::set_difference(old_links, new_links, std::back_inserter(changes.removed),
                                ByTargetAndTime);
    std::ranges::set_difference(new_links, old_links, std::back_inserter(changes.added),
                                ByTargetAndTime);
  });
  return changes;
}

}  // namespace linkrec

#include "core/ranking/reasons.h"

#include <algorithm>

#include "core/similarity/pair_strength.h"

namespace linkrec {
namespace {

constexpr size_t kMostNamed = 3;

}  // namespace

Reasons ReasonsFor(const Graph& graph, const CandidateFilter& filter, NodeId source,
                   NodeId candidate) {
  if (source == kNoNode) return {};
  Reasons reasons{.follows_source = graph.HasLink(candidate, source)};
  std::vector<NodeId>& named = reasons.followed_by;
  ForEachCommon(graph.Out(source), graph.In(candidate), [&](NodeId middle) {
    ++reasons.followed_by_count;
    const auto place = std::ranges::find_if(
        named, [&](NodeId other) { return graph.MoreFollowed(middle, other); });
    if (place - named.begin() == kMostNamed || !filter.MayName(middle)) return;
    named.insert(place, middle);
    if (named.size() > kMostNamed) named.pop_back();
  });
  return reasons;
}

}  // namespace linkrec

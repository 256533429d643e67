#include "core/scorers/ranker/recent_links.h"

#include <algorithm>
#include <ctime>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/limits.h"

namespace linkrec {
namespace {

constexpr size_t kLinksPerRecent = 32;
// The oldest links are dropped once there are this many too many.
constexpr size_t kDroppedAtOnce = 256;

size_t WithSlack(size_t window) { return window + window / 4; }

Time LatestAllowed() { return std::time(nullptr) + kMaxSecondsAhead; }

// Returns the time of the link that `count` newer ones come before, or kNoTime if there is none.
Time TimeAfterNewest(const Graph& graph, size_t count, Time latest) {
  std::vector<Time> times;
  Time floor = kNoTime;
  const auto keep_newest = [&] {
    if (times.size() <= count) return;
    std::ranges::nth_element(times, times.begin() + count, std::greater());
    floor = times[count];
    times.resize(count);
  };
  graph.ForEachLink([&](NodeId, NodeId, Time time) {
    if (time > floor && time <= latest) times.push_back(time);
    if (times.size() > 2 * count) keep_newest();
    return true;
  });
  keep_newest();
  return floor;
}

std::vector<LinkEdit> Reversed(std::vector<LinkEdit> links) {
  for (LinkEdit& link : links) std::swap(link.source, link.target);
  return links;
}

std::vector<LinkEdit> BothWays(const std::vector<LinkEdit>& links) {
  std::vector<LinkEdit> both = Reversed(links);
  both.insert(both.end(), links.begin(), links.end());
  return both;
}

// Takes the links of that source off the front of `links`, and returns them.
std::span<const LinkEdit> TakeOf(NodeId source, std::span<const LinkEdit>& links) {
  size_t count = 0;
  while (count < links.size() && links[count].source == source) ++count;
  return std::exchange(links, links.subspan(count)).first(count);
}

}  // namespace

RecentLinks::RecentLinks(const Graph& graph, size_t least_window)
    : least_window_(least_window), undirected_(graph.undirected()), window_(WindowOf(graph)) {
  const Time latest = LatestAllowed();
  floor_ = TimeAfterNewest(graph, WithSlack(window_), latest);
  std::vector<LinkEdit> links;
  graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
    if (time > floor_ && time <= latest) links.push_back({source, target, time});
    if (time == floor_) ++at_floor_;
    return true;
  });
  Edit({}, std::move(links));
}

size_t RecentLinks::WindowOf(const Graph& graph) const {
  return std::min(graph.link_count(),
                  std::max(least_window_, graph.link_count() / kLinksPerRecent));
}

size_t RecentLinks::spare() const {
  return floor_ == kNoTime ? std::numeric_limits<size_t>::max() : all_.size() + at_floor_ - window_;
}

void RecentLinks::Apply(const Graph& graph, const LinkChanges& changes) {
  const Time latest = LatestAllowed();
  const auto held_among = [&](const std::vector<LinkEdit>& links, int at_floor_change) {
    std::vector<LinkEdit> held;
    for (const LinkEdit& link : links) {
      if (undirected_ && link.source > link.target) continue;
      if (link.time > floor_ && link.time <= latest) held.push_back(link);
      if (link.time == floor_) at_floor_ += at_floor_change;
    }
    return held;
  };
  Edit(held_among(changes.removed, -1), held_among(changes.added, 1));
  window_ = WindowOf(graph);
  if (floor_ != kNoTime && all_.size() + at_floor_ < window_) {
    *this = RecentLinks(graph, least_window_);
  } else if (all_.size() > WithSlack(window_) + kDroppedAtOnce) {
    DropOldest();
  }
}

void RecentLinks::DropOldest() {
  floor_ = all_[WithSlack(window_)].time;
  at_floor_ = 0;
  std::vector<LinkEdit> dropped;
  for (size_t rank = all_.size(); rank > 0 && all_[rank - 1].time <= floor_; --rank) {
    dropped.push_back(all_[rank - 1]);
    if (dropped.back().time == floor_) ++at_floor_;
  }
  Edit(std::move(dropped), {});
}

void RecentLinks::Edit(std::vector<LinkEdit> removed, std::vector<LinkEdit> added) {
  if (removed.empty() && added.empty()) return;
  std::ranges::sort(removed, NewerFirst);
  std::ranges::sort(added, NewerFirst);
  all_ = all_.With(removed, added);
  if (undirected_) {
    EditLists(out_, BothWays(removed), BothWays(added));
  } else {
    EditLists(in_, Reversed(removed), Reversed(added));
    EditLists(out_, std::move(removed), std::move(added));
  }
}

void RecentLinks::EditLists(Lists& lists, std::vector<LinkEdit> removed,
                            std::vector<LinkEdit> added) {
  const auto by_source = [](const LinkEdit& a, const LinkEdit& b) {
    return a.source != b.source ? a.source < b.source : NewerFirst(a, b);
  };
  std::ranges::sort(removed, by_source);
  std::ranges::sort(added, by_source);
  std::span<const LinkEdit> to_remove = removed;
  std::span<const LinkEdit> to_add = added;
  while (!to_remove.empty() || !to_add.empty()) {
    const NodeId node = std::min(to_remove.empty() ? kNoNode : to_remove[0].source,
                                 to_add.empty() ? kNoNode : to_add[0].source);
    lists.Grow(node + 1);
    TimeList& list = lists.Edit(node);
    list = list.With(TakeOf(node, to_remove), TakeOf(node, to_add));
    if (list.empty()) lists.ReleaseIfBlank(node, std::mem_fn(&TimeList::empty));
  }
}

}  // namespace linkrec

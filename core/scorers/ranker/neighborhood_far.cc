// The part of Neighborhood that connects nodes without a shared neighbor. It is a breadth-first
// search from both ends, along links in any direction. Where links are few it goes far, and where
// they are many it is over at once.

#include <algorithm>
#include <array>

#include "core/scorers/ranker/allowance.h"
#include "core/scorers/ranker/neighborhood.h"

namespace linkrec {
namespace {

// The search from the source takes another hop if it stays within this many steps.
constexpr size_t kSourceSteps = 1500;
// The search from a target takes at most this many steps.
constexpr size_t kTargetSteps = 48;

// Returns the number of steps that lead on from the node.
size_t Ties(const Graph& graph, NodeId node) {
  return graph.OutDegree(node) + (graph.undirected() ? 0 : graph.InDegree(node));
}

// Visits the first `most` nodes of a list.
template <typename Visit>
void ForFirst(const NeighborList& list, size_t most, Visit visit) {
  if (most == 0) return;
  list.ForEachFrom(0, [&](NodeId node, Time) {
    visit(node);
    return --most > 0;
  });
}

}  // namespace

Distance Neighborhood::DistanceOf(size_t place) const {
  const float ties = std::max<size_t>(middles_.size(), 1);
  if (place < middles_.size()) return {.hops = 1, .flow = 1 / ties};
  if (place >= near_count_)
    return {.hops = static_cast<int>(Get(place, kHops)), .flow = Get(place, kFlow)};
  const float shares = Get(place, kOutOutShare) + Get(place, kInOutShare) +
                       Get(place, kOutInShare) + Get(place, kInInShare);
  return {.hops = 2, .flow = shares / (4 * ties)};
}

void Neighborhood::Spread() {
  const Graph& graph = *graph_;
  radius_ = 2;
  size_t steps = step_count_;
  for (size_t begin = middles_.size(); !cut_; ++radius_) {
    const size_t end = count_;
    exhausted_ = begin == end;
    for (size_t place = begin; place < end && steps <= kSourceSteps; ++place)
      steps += Ties(graph, nodes_[place]);
    if (exhausted_ || steps > kSourceSteps) return;
    for (size_t place = begin; place < end; ++place) {
      if (open_[place] == 0) continue;
      const NodeId node = nodes_[place];
      const float flow = DistanceOf(place).flow / Ties(graph, node);
      const auto step_to = [&](NodeId next) {
        const size_t next_place = PlaceFor(next);
        if (next_place < end) return;
        At(next_place, kHops) = radius_ + 1;
        At(next_place, kFlow) += flow;
      };
      graph.Out(node).ForEach(step_to);
      if (!graph.undirected()) graph.In(node).ForEach(step_to);
    }
    InitialiseNewPlaces();
    CloseBlocked();
    begin = end;
  }
}

Distance Neighborhood::DistanceTo(NodeId node) const {
  if (node == kNoNode || count_ == 0) return {.disconnected = true};
  const bool uses_own_follows = FollowsCount(*profiles_, node, source_);
  if (Reaches(node) && uses_own_follows) {
    if (const Distance known = DistanceOf(places_[node] - 1); known.hops > 0) return known;
  }
  if (exhausted_ && !Reaches(node)) return {.hops_searched = radius_, .disconnected = true};

  const PairRules& blocked = graph_->rules(RuleKind::kBlocked);
  const bool has_blocks = !blocked.From(source_).empty() || !blocked.To(source_).empty();
  struct Seen {
    NodeId node;
    float flow;
  };
  std::array<Seen, kTargetSteps + 1> seen;
  seen[0] = {node, 1.0F * Ties(*graph_, node)};
  size_t count = 1;
  size_t steps_left = kTargetSteps;
  Distance found;
  int hops = 0;
  for (size_t begin = 0; found.hops == 0 && begin < count && steps_left > 0;) {
    ++hops;
    for (const size_t end = count; begin < end; ++begin) {
      const NodeId from = seen[begin].node;
      const size_t ties = Ties(*graph_, from);
      const size_t steps = std::min(ties, steps_left);
      if (steps == 0) continue;
      steps_left -= steps;
      // Where only some links are tried, each stands for several.
      const float flow = seen[begin].flow / steps;
      const auto step_to = [&](NodeId next) {
        if (has_blocks && graph_->HasBlock(source_, next)) return;
        const Distance met = Reaches(next) ? DistanceOf(places_[next] - 1) : Distance();
        if (met.hops > 0) {
          if (found.hops == 0 || met.hops + hops < found.hops) found.hops = met.hops + hops;
          found.flow += flow * met.flow / Ties(*graph_, next);
        } else if (steps_left > 0 &&
                   std::ranges::count(seen.begin(), seen.begin() + count, next, &Seen::node) == 0) {
          seen[count++] = {next, flow};
        }
      };
      const size_t out_steps = graph_->undirected() ? 0 : steps * graph_->OutDegree(from) / ties;
      ForFirst(graph_->In(from), steps - out_steps, step_to);
      if (from != node || uses_own_follows) ForFirst(graph_->Out(from), out_steps, step_to);
    }
  }
  found.seen_from_target = count;
  if (found.hops > 0) return found;
  found.hops_searched = radius_ + hops;
  found.disconnected = steps_left > 0;
  return found;
}

}  // namespace linkrec

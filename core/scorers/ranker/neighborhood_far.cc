// The part of Neighborhood that connects nodes without a shared neighbor. It is a breadth-first
// search from both ends, along links in any direction. Where links are few it goes far, and where
// they are many it is over at once.

#include <algorithm>
#include <array>
#include <span>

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

// Searches from one node until it meets those that the walk from the source has reached.
class TargetSearch {
 public:
  TargetSearch(const Neighborhood& neighborhood, NodeId target)
      : neighborhood_(neighborhood), graph_(neighborhood.graph()) {
    seen_.fill(target);
    flows_[0] = Ties(graph_, target);
    shuns_anyone_ = graph_.ShunsAnyone(neighborhood.source());
  }

  Distance Run(bool uses_own_follows) {
    for (size_t next = 0; found_.hops == 0 && next < count_ && steps_left_ > 0;) {
      ++hops_;
      for (const size_t end = count_; next < end; ++next)
        StepFrom({seen_[next], flows_[next]}, next > 0 || uses_own_follows);
    }
    found_.seen_from_target = count_;
    if (found_.hops > 0) return found_;
    found_.hops_searched = hops_;
    found_.disconnected = steps_left_ > 0;
    return found_;
  }

 private:
  struct Seen {
    NodeId node;
    float flow;
  };

  void StepFrom(Seen from, bool uses_follows) {
    const size_t ties = Ties(graph_, from.node);
    const size_t steps = std::min(ties, steps_left_);
    if (steps == 0) return;
    steps_left_ -= steps;
    const size_t out_steps = graph_.undirected() ? 0 : steps * graph_.OutDegree(from.node) / ties;
    // Where only some links are tried, each stands for several.
    StepAlong(graph_.In(from.node), steps - out_steps, from.flow / steps);
    if (uses_follows) StepAlong(graph_.Out(from.node), out_steps, from.flow / steps);
  }

  void StepAlong(const NeighborList& list, size_t steps, float flow) {
    std::array<NodeId, kTargetSteps> buffer;
    std::span<const NodeId> nodes = list.First(std::span(buffer).first(steps));
    if (steps_left_ == 0) {
      // The search ends here, so only the nodes that the walk has reached matter.
      size_t count = 0;
      for (const NodeId node : nodes) {
        buffer[count] = node;
        count += neighborhood_.Reaches(node) ? 1 : 0;
      }
      nodes = std::span(buffer).first(count);
    }
    for (const NodeId node : nodes) StepTo({node, flow});
  }

  void StepTo(Seen to) {
    if (shuns_anyone_ && graph_.Shuns(neighborhood_.source(), to.node)) return;
    if (const Distance met = neighborhood_.WalkedDistanceTo(to.node); met.hops > 0) {
      if (found_.hops == 0 || met.hops + hops_ < found_.hops) found_.hops = met.hops + hops_;
      found_.flow += to.flow * met.flow / Ties(graph_, to.node);
    } else if (steps_left_ > 0 && std::ranges::count(seen_, to.node) == 0) {
      seen_[count_] = to.node;
      flows_[count_++] = to.flow;
    }
  }

  const Neighborhood& neighborhood_;
  const Graph& graph_;
  bool shuns_anyone_ = false;
  // Only the first count_ entries are in use. The others hold the target, so all can be searched.
  std::array<NodeId, kTargetSteps> seen_;
  std::array<float, kTargetSteps> flows_;
  size_t count_ = 1;
  size_t steps_left_ = kTargetSteps;
  int hops_ = 0;
  Distance found_;
};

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
    CloseShunned();
    begin = end;
  }
}

LINKREC_VECTORISED Distance Neighborhood::DistanceTo(NodeId node) const {
  if (node == kNoNode || count_ == 0) return {.disconnected = true};
  const bool uses_own_follows = FollowsCount(*profiles_, node, source_);
  if (const Distance walked = WalkedDistanceTo(node); walked.hops > 0 && uses_own_follows)
    return walked;
  if (exhausted_ && !Reaches(node)) return {.hops_searched = radius_, .disconnected = true};
  Distance found = TargetSearch(*this, node).Run(uses_own_follows);
  if (found.hops == 0) found.hops_searched += radius_;
  return found;
}

}  // namespace linkrec

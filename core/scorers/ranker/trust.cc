#include "core/scorers/ranker/trust.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/base/priority.h"

namespace linkrec {
namespace {

constexpr double kSeniorShare = 0.8;
// A component is large from this share of the largest one. The graph has none unless the largest
// holds this share of the accounts that follow anyone.
constexpr double kLargeShare = 0.1;
constexpr int kSteps = 8;
constexpr float kPassedOn = 0.85F;
// A follow has full worth from this share of the trust that an average follow carries.
constexpr float kFullShare = 0.18F;
constexpr float kCodeOfOne = 64;
constexpr float kCodesPerDoubling = 8;

// The size of each node's strongly connected component, by Kosaraju's algorithm.
std::vector<uint32_t> ComponentSizes(const Graph& graph) {
  std::vector<bool> seen(graph.node_count());
  std::vector<NodeId> by_finish;
  struct Visit {
    NodeId node;
    NodeId next;  // the neighbours below this one have been seen
  };
  std::vector<Visit> path;
  for (NodeId root = 0; root < graph.node_count(); ++root) {
    if (!seen[root]) path.push_back({root, 0});
    seen[root] = true;
    while (!path.empty()) {
      NodeId unseen = kNoNode;
      graph.Out(path.back().node).ForEachFrom(path.back().next, [&](NodeId other, Time) {
        if (!seen[other]) unseen = other;
        return unseen == kNoNode;
      });
      if (unseen == kNoNode) {
        GiveWayAt(by_finish.size());
        by_finish.push_back(path.back().node);
        path.pop_back();
      } else {
        seen[unseen] = true;
        path.back().next = unseen + 1;
        path.push_back({unseen, 0});
      }
    }
  }

  std::vector<uint32_t> sizes(graph.node_count());
  std::vector<NodeId> members;
  std::ranges::reverse(by_finish);
  for (const NodeId root : by_finish) {
    if (sizes[root] != 0) continue;
    members = {root};
    sizes[root] = 1;
    for (size_t i = 0; i < members.size(); ++i) {
      GiveWayAt(i);
      graph.In(members[i]).ForEach([&](NodeId other) {
        if (sizes[other] != 0) return;
        sizes[other] = 1;
        members.push_back(other);
      });
    }
    for (const NodeId member : members) sizes[member] = members.size();
  }
  return sizes;
}

// 1 for each established account, and 0 for the others.
std::vector<float> Established(const Graph& graph) {
  const std::vector<uint32_t> sizes = ComponentSizes(graph);
  size_t active = 0;
  for (NodeId node = 0; node < graph.node_count(); ++node) active += graph.OutDegree(node) > 0;
  const uint32_t largest = sizes.empty() ? 0 : std::ranges::max(sizes);
  const double least_size =
      largest >= kLargeShare * active ? std::max(kLargeShare * largest, 2.0) : 0;

  // In a graph that is trained on, nodes are numbered in the order of their arrival.
  std::vector<float> established(graph.node_count());
  size_t older = 0;
  for (NodeId node = 0; node < graph.node_count() && older < kSeniorShare * active; ++node) {
    if (graph.OutDegree(node) == 0) continue;
    ++older;
    if (sizes[node] >= least_size) established[node] = 1;
  }
  return established;
}

}  // namespace

std::shared_ptr<const Trust> Trust::Of(const Graph& graph) {
  if (graph.undirected() && graph.attributes().learnable_count() == 0) return nullptr;
  const std::vector<float> established = Established(graph);
  std::vector<float> held = established;
  std::vector<float> per_follow(graph.node_count());
  double flowing = 0;
  for (int step = 0; true; ++step) {
    flowing = 0;
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      if (graph.OutDegree(node) == 0) continue;
      per_follow[node] = held[node] / graph.OutDegree(node);
      flowing += held[node];
    }
    if (step == kSteps) break;
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      GiveWayAt(node);
      float received = 0;
      graph.In(node).ForEach([&](NodeId follower) { received += per_follow[follower]; });
      held[node] = (1 - kPassedOn) * established[node] + kPassedOn * received;
    }
  }

  auto trust = std::make_shared<Trust>();
  trust->codes.resize(graph.node_count());
  trust->arrivals = graph.names().arrival_count();
  if (flowing == 0) return trust;
  const float full = kFullShare * flowing / graph.link_count();
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    const float code = kCodeOfOne + kCodesPerDoubling * std::log2(held[node] / full);
    trust->codes[node] = std::lround(std::clamp(code, 0.0F, 255.0F));
  }
  return trust;
}

float Trust::WorthOfFollowBy(const Graph& graph, NodeId node) const {
  static const auto follows_by_code = [] {
    std::array<float, 256> follows{};
    for (size_t code = 1; code < follows.size(); ++code)
      follows[code] = std::exp2((code - kCodeOfOne) / kCodesPerDoubling);
    return follows;
  }();
  if (node >= codes.size()) return 0;
  if (graph.names().reuse_count() > 0 && graph.names().Arrival(node) >= arrivals) return 0;
  return std::min(follows_by_code[codes[node]] / std::bit_ceil(graph.OutDegree(node)), 1.0F);
}

}  // namespace linkrec

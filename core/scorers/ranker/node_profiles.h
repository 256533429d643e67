#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/graph/cow_array.h"
#include "core/graph/graph.h"
#include "core/scorers/ranker/link_clock.h"
#include "core/scorers/ranker/trend_index.h"
#include "core/scorers/ranker/trust.h"

namespace linkrec {

// Ages at which a link's weight has fallen to 1/e.
inline constexpr std::array<float, 3> kDecayAges = {0.004F, 0.03F, 0.2F};

// How lately a node has made links, or got them.
struct Recency {
  std::array<float, kDecayAges.size()> decayed_degree{};
  float latest_age = 1;
};

// What the ranker wants to know of a node that would take too long to count for each candidate.
// Each profile depends only on the clock, the trust and the present links of the node and its
// followers. Copies share memory, with CowArray's rule for threads. A node without a profile,
// kNoNode included, has no links.
class NodeProfiles {
 public:
  // Without a clock, times are ignored. Without trust, every follow has full worth.
  explicit NodeProfiles(std::shared_ptr<const LinkClock> clock,
                        std::shared_ptr<const Trust> trust = nullptr)
      : clock_(std::move(clock)), trust_(std::move(trust)) {}

  // Computes the profiles of these nodes anew. Call it for all nodes that are new, or whose links
  // or visibility have changed, and then call Finish.
  void Update(const Graph& graph, std::span<const NodeId> nodes, int threads);
  // Appends the nodes that need an update because one of `edited` follows more or fewer than
  // before, which has changed the worth of its follows.
  void AppendRevalued(const Graph& before, const Graph& graph, std::vector<NodeId>& edited) const;
  // Brings up to date what depends on the whole graph, at a cost that grows only with the updates.
  void Finish(const Graph& graph);

  // Makes these nodes, which ascend, look as if they had no links, until they are updated.
  void Clear(std::span<const NodeId> nodes);

  bool timed() const { return clock_ != nullptr; }
  // The profiles must be timed, and the link must exist.
  float Age(const Graph& graph, NodeId source, NodeId target) const {
    return clock_->Age({source, target, *graph.Out(source).Find(target)}, growth_);
  }

  // Returns how many of those whom the node follows follow it too.
  uint32_t Mutual(NodeId node) const { return node < mutual_.size() ? mutual_[node] : 0; }
  // Returns the total worth of the follows that the node has got.
  float Earned(NodeId node) const { return node < earned_.size() ? earned_[node] : 0; }
  Recency Following(NodeId node) const { return RecencyOf(following_, node); }
  // Follows without worth count only as far as those with worth match them.
  Recency Followed(NodeId node) const { return RecencyOf(followed_, node); }

  // The nodes that have lately got the most followers, best first.
  const std::vector<NodeId>& trending() const { return trending_; }

  // The nodes that have the most followers, best first.
  const std::vector<NodeId>& most_followed() const { return most_followed_; }

 private:
  struct History {
    void Add(const LinkClock& clock, const LinkEdit& link, float weight);
    // Takes in as much of the other's links as its own vouch for.
    void AddUnvouched(const History& other);

    Recency when_set;  // of the links that the clock knows
    float later = 0;   // how many came after
  };
  using Histories = CowArray<History, 6>;

  Recency RecencyOf(const Histories& histories, NodeId node) const;

  float WorthOfFollowBy(const Graph& graph, NodeId node) const {
    return trust_ == nullptr ? 1 : trust_->WorthOfFollowBy(graph, node);
  }
  float EarnedBy(const Graph& graph, NodeId node) const;
  History FollowersOf(const Graph& graph, NodeId node) const;

  std::shared_ptr<const LinkClock> clock_;
  std::shared_ptr<const Trust> trust_;
  CowArray<float, 10> earned_;
  CowArray<uint32_t, 10> mutual_;
  Histories following_;
  Histories followed_;
  TrendIndex trends_;
  std::vector<NodeId> updated_;  // Finish has yet to put these into trends_.
  std::vector<NodeId> trending_;
  std::vector<NodeId> most_followed_;

  float growth_ = 0;
  // What that growth leaves of an old link's weight, and of a later one's on average.
  std::array<float, kDecayAges.size()> old_weight_{};
  std::array<float, kDecayAges.size()> later_weight_{};
};

}  // namespace linkrec

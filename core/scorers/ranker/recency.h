#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/scorers/ranker/link_clock.h"
#include "core/scorers/ranker/recent_links.h"
#include "core/scorers/ranker/trust.h"

namespace linkrec {

// How lately a node has made links, or got them.
struct Activity {
  // For each of kDecayAges, this is the sum of the links' weights.
  std::array<float, kDecayAges.size()> decayed_degree{};
  // The age of a link that the node does not have is 1.
  float latest_age = 1;
  float second_latest_age = 1;
  float first_age = 1;
};

// What the times of the links say about the nodes, in one state of a graph. It is immutable.
//
// New followers count by the worth that Trust gives their follows. Those without worth count up to
// one, and two for each that has worth.
class Recency {
 public:
  // `links` are those of the graph. Without trust, every follow has full worth. The graph and the
  // trust must outlive this. It takes about as long whatever the graph's size. `resolution` is for
  // the LinkClock.
  Recency(const Graph& graph, const Trust* trust, RecentLinks links, size_t resolution = 1);

  const RecentLinks& links() const { return links_; }
  const LinkClock& clock() const { return clock_; }

  // These take any number. They look at the node's newest links, and at ever fewer of the older.
  Activity Following(NodeId node) const;
  Activity Followed(NodeId node) const;

  // Each list has the nodes that lead by one decayed degree, out or in, best first. The leaders by
  // the slower decays are found in a sample of the links.
  const std::vector<std::vector<NodeId>>& most_active() const { return most_active_; }

 private:
  float WorthOfFollowBy(NodeId node) const {
    return trust_ == nullptr ? 1 : trust_->WorthOfFollowBy(graph_, node);
  }
  Activity ActivityOf(const TimeList& links, size_t degree, bool weighs_worth) const;
  void FindMostActive();

  const Graph& graph_;
  const Trust* trust_;
  RecentLinks links_;
  LinkClock clock_;
  std::vector<std::vector<NodeId>> most_active_;
};

}  // namespace linkrec

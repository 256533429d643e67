#include "core/scorers/ranker/node_profiles.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/sort_distinct.h"

namespace linkrec {
namespace {

constexpr size_t kMostFollowed = 200;
// Beyond this share of edited links, starting afresh is quicker than following the edits.
constexpr uint64_t kMostEditedShare = 4;

uint64_t Difference(uint64_t a, uint64_t b) { return std::max(a, b) - std::min(a, b); }

bool IsMutual(const Graph& graph, NodePair pair) {
  return std::max(pair.source, pair.target) < graph.node_count() &&
         graph.HasLink(pair.target, pair.source) && graph.HasLink(pair.source, pair.target);
}

}  // namespace

NodeProfiles::NodeProfiles(std::shared_ptr<const Graph> graph, Settings settings, int threads)
    : graph_(std::move(graph)), settings_(std::move(settings)) {
  FindMostFollowed();
  if (settings_.timed) SetRecency(RecentLinks(*graph_));
  if (graph_->undirected()) return;

  const size_t count = graph_->node_count();
  std::vector<uint32_t> units(count);
  for (NodeId node = 0; node < count; ++node) units[node] = UnitsOfFollowBy(*graph_, node);
  std::vector<uint32_t> mutual(count);
  std::vector<uint64_t> earned(count);
  Chunks(count).InParallel(threads, [&](size_t, size_t begin, size_t size) {
    for (NodeId node = begin; node < begin + size; ++node) {
      graph_->Out(node).ForEachCommon(graph_->In(node), [&](NodeId) { ++mutual[node]; });
      graph_->In(node).ForEach([&](NodeId follower) { earned[node] += units[follower]; });
    }
  });
  mutual_.Grow(count);
  earned_.Grow(count);
  for (NodeId node = 0; node < count; ++node) {
    mutual_.Edit(node) = mutual[node];
    earned_.Edit(node) = earned[node];
  }
}

NodeProfiles NodeProfiles::Of(std::shared_ptr<const Graph> graph) const {
  if (DistanceTo(*graph) > graph->link_count() / kMostEditedShare)
    return {std::move(graph), settings_};

  const LinkChanges changes = LinkChanges::Between(*graph_, *graph);
  std::vector<NodeId> relabelled;
  const bool grows = graph->node_count() >= graph_->node_count();
  (grows ? graph : graph_)->ForEachRelabelledNode(grows ? *graph_ : *graph, [&](NodeId node) {
    relabelled.push_back(node);
  });

  NodeProfiles next = *this;
  next.graph_ = std::move(graph);
  const Graph& now = *next.graph_;
  const auto may_reorder = [&](const LinkEdit& link) {
    const uint32_t least = graph_->InDegree(most_followed_.back());
    return now.InDegree(link.target) >= least ||
           (link.target < graph_->node_count() && graph_->InDegree(link.target) >= least);
  };
  if (!grows || !relabelled.empty() || most_followed_.size() < kMostFollowed ||
      graph_->InDegree(most_followed_.back()) == 0 ||
      std::ranges::any_of(changes.added, may_reorder) ||
      std::ranges::any_of(changes.removed, may_reorder))
    next.FindMostFollowed();
  if (recency_ != nullptr) {
    RecentLinks links = recency_->links();
    links.Apply(now, changes);
    next.SetRecency(std::move(links));
  }
  if (!now.undirected()) {
    next.FollowMutual(*graph_, changes);
    next.FollowEarned(*graph_, changes, std::move(relabelled));
  }
  return next;
}

uint64_t NodeProfiles::DistanceTo(const Graph& other) const {
  // Hiding an account takes links out of the public graph without editing any.
  return std::max(Difference(graph_->edit_count(), other.edit_count()),
                  Difference(graph_->link_count(), other.link_count()));
}

uint64_t NodeProfiles::UnitsOfFollowBy(const Graph& graph, NodeId node) const {
  if (node >= graph.node_count()) return 0;
  const Trust* trust = settings_.trust.get();
  return std::lround((trust == nullptr ? 1 : trust->WorthOfFollowBy(graph, node)) / kWorthUnit);
}

void NodeProfiles::FollowMutual(const Graph& before, const LinkChanges& changes) {
  std::vector<NodePair> pairs;
  for (const std::vector<LinkEdit>* links : {&changes.removed, &changes.added}) {
    for (const LinkEdit& link : *links)
      pairs.push_back({std::min(link.source, link.target), std::max(link.source, link.target)});
  }
  SortDistinct(pairs);
  mutual_.Grow(graph_->node_count());
  for (const NodePair pair : pairs) {
    const bool is_mutual = IsMutual(*graph_, pair);
    if (is_mutual == IsMutual(before, pair)) continue;
    for (const NodeId node : {pair.source, pair.target}) mutual_.Edit(node) += is_mutual ? 1 : -1;
  }
}

// Each changed link is first counted at the worth that its source had before. Then all present
// follows of a source whose worth has changed are revalued. `sources` are those that may have
// changed for another reason than their links.
void NodeProfiles::FollowEarned(const Graph& before, const LinkChanges& changes,
                                std::vector<NodeId> sources) {
  earned_.Grow(graph_->node_count());
  for (const LinkEdit& link : changes.removed) {
    earned_.Edit(link.target) -= UnitsOfFollowBy(before, link.source);
    sources.push_back(link.source);
  }
  for (const LinkEdit& link : changes.added) {
    earned_.Edit(link.target) += UnitsOfFollowBy(before, link.source);
    sources.push_back(link.source);
  }
  SortDistinct(sources);
  for (const NodeId source : sources) {
    // A loss wraps around, and wraps back when it is added.
    const uint64_t gain = UnitsOfFollowBy(*graph_, source) - UnitsOfFollowBy(before, source);
    if (gain == 0 || source >= graph_->node_count()) continue;
    graph_->Out(source).ForEach([&](NodeId target) { earned_.Edit(target) += gain; });
  }
}

void NodeProfiles::SetRecency(RecentLinks links) {
  const Trust* trust = graph_->undirected() ? nullptr : settings_.trust.get();
  recency_ =
      std::make_shared<const Recency>(*graph_, trust, std::move(links), settings_.resolution);
}

void NodeProfiles::FindMostFollowed() {
  most_followed_.clear();
  graph_->ForEachByPopularity([&](NodeId node) {
    most_followed_.push_back(node);
    return most_followed_.size() < kMostFollowed;
  });
}

}  // namespace linkrec

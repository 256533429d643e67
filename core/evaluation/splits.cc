#include "core/evaluation/splits.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace linkrec {
namespace {

Split Hide(const Graph& graph, std::vector<NodePair> hidden, std::vector<LinkEdit> removals = {}) {
  removals.reserve(removals.size() + hidden.size());
  for (const auto& [source, target] : hidden) removals.push_back(LinkEdit::Removal(source, target));
  Split split{graph, std::move(hidden)};
  split.known.Apply(std::move(removals));
  return split;
}

}  // namespace

Split RandomSplit(const Graph& graph, int fold, int folds, uint64_t seed) {
  // Each link goes to a part with a chance in proportion to the room left there.
  std::vector<uint64_t> room(folds);
  for (int part = 0; part < folds; ++part) room[part] = (graph.link_count() + part) / folds;
  uint64_t left = graph.link_count();
  Random random{seed};
  std::vector<NodePair> hidden;
  hidden.reserve(room[fold]);
  graph.ForEachLink([&](NodeId source, NodeId target, Time) {
    int part = 0;
    for (uint64_t place = random.Below(left--); place >= room[part];) place -= room[part++];
    --room[part];
    if (part == fold) hidden.push_back({source, target});
    return true;
  });
  return Hide(graph, std::move(hidden));
}

Split NewcomerSplit(const Graph& graph, int fold, int folds, uint64_t seed) {
  const auto is_new = [&](NodeId node) {
    return std::cmp_equal(Random{seed, node, 1}.Below(folds), fold);
  };
  std::vector<NodePair> hidden;
  std::vector<LinkEdit> dropped;
  graph.ForEachLink([&](NodeId source, NodeId target, Time) {
    if (is_new(source) || (graph.undirected() && is_new(target))) {
      hidden.push_back({source, target});
    } else if (is_new(target)) {
      dropped.push_back(LinkEdit::Removal(source, target));
    }
    return true;
  });
  return Hide(graph, std::move(hidden), std::move(dropped));
}

Split TimeSplit(const Graph& graph, Time begin, Time end) {
  std::vector<NodePair> hidden;
  std::vector<LinkEdit> later;
  graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
    if (time >= end) {
      later.push_back(LinkEdit::Removal(source, target));
    } else if (time >= begin) {
      hidden.push_back({source, target});
    }
    return true;
  });
  return Hide(graph, std::move(hidden), std::move(later));
}

HiddenTargets::HiddenTargets(const Split& split, bool only_between_linked_nodes) {
  std::vector<NodePair> links;
  links.reserve((split.known.undirected() ? 2 : 1) * split.hidden.size());
  for (const auto& [source, target] : split.hidden) {
    if (only_between_linked_nodes &&
        !(split.known.HasLinks(source) && split.known.HasLinks(target)))
      continue;
    links.push_back({source, target});
    if (split.known.undirected()) links.push_back({target, source});
  }
  if (!std::ranges::is_sorted(links)) std::ranges::sort(links);
  sources_.reserve(links.size());
  targets_.reserve(links.size());
  for (const auto& [source, target] : links) {
    sources_.push_back(source);
    targets_.push_back(target);
  }
}

std::vector<NodeId> HiddenTargets::sources() const {
  std::vector<NodeId> distinct;
  std::ranges::unique_copy(sources_, std::back_inserter(distinct));
  return distinct;
}

std::span<const NodeId> HiddenTargets::Of(NodeId source) const {
  const auto links = std::ranges::equal_range(sources_, source);
  return std::span(targets_).subspan(links.begin() - sources_.begin(), links.size());
}

std::vector<NodePair> SampleNonLinks(const Graph& graph, size_t count, Random& random) {
  std::vector<NodePair> pairs;
  if (graph.link_count() >= graph.pair_count()) return pairs;
  for (size_t attempts = 100 * count; attempts > 0 && pairs.size() < count; --attempts) {
    const NodeId source = random.Below(graph.node_count());
    const NodeId target = random.Below(graph.node_count());
    if (source != target && !graph.HasLink(source, target) && graph.IsMember(source) &&
        graph.IsMember(target))
      pairs.push_back({source, target});
  }
  return pairs;
}

}  // namespace linkrec

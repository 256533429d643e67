#include "core/scorers/ranker/trend_index.h"

#include <algorithm>
#include <queue>

namespace linkrec {
namespace {

// In double precision both products are exact, so the sum never falls as a term grows.
double Sum(TrendIndex::Terms terms, TrendIndex::Terms weights) {
  return double{terms.older} * weights.older + double{terms.newer} * weights.newer;
}

}  // namespace

TrendIndex::Terms TrendIndex::At(const Graph& graph, size_t level, size_t index,
                                 TermsOfNode terms_of) const {
  if (level > 0) return index < bounds_[level - 1].size() ? bounds_[level - 1][index] : Terms();
  return index < graph.node_count() && graph.IsVisible(index) ? terms_of(index) : Terms();
}

void TrendIndex::Update(const Graph& graph, std::vector<NodeId> changed, TermsOfNode terms_of) {
  std::ranges::sort(changed);
  for (size_t level = 0, width = graph.node_count(); width > 1; ++level) {
    width = (width + kFanOut - 1) / kFanOut;
    if (level == bounds_.size()) {
      // The old top is now the first entry under a new one.
      bounds_.emplace_back();
      changed.insert(changed.begin(), 0);
    }
    bounds_[level].Grow(width);
    for (NodeId& index : changed) index /= kFanOut;
    changed.erase(std::ranges::unique(changed).begin(), changed.end());
    for (const size_t group : changed) {
      Terms bound;
      for (size_t i = group * kFanOut; i < (group + 1) * kFanOut; ++i) {
        const Terms terms = At(graph, level, i, terms_of);
        bound = {std::max(bound.older, terms.older), std::max(bound.newer, terms.newer)};
      }
      if (bounds_[level][group] != bound) bounds_[level].Edit(group) = bound;
    }
  }
}

std::vector<NodeId> TrendIndex::Top(const Graph& graph, Terms weights, size_t count,
                                    TermsOfNode terms_of) const {
  struct Branch {
    double bound;
    size_t level;
    size_t index;
  };
  // A branch is opened before a node of the same sum is taken, as it may hold a more followed one.
  const auto comes_later = [&](const Branch& a, const Branch& b) {
    if (a.bound != b.bound) return a.bound < b.bound;
    if (a.level != b.level) return a.level < b.level;
    return a.level == 0 && graph.MoreFollowed(b.index, a.index);
  };
  std::priority_queue<Branch, std::vector<Branch>, decltype(comes_later)> waiting(comes_later);
  const auto offer = [&](size_t level, size_t index) {
    const double bound = Sum(At(graph, level, index, terms_of), weights);
    if (bound > 0) waiting.push({bound, level, index});
  };
  offer(bounds_.size(), 0);
  std::vector<NodeId> top;
  while (top.size() < count && !waiting.empty()) {
    const Branch best = waiting.top();
    waiting.pop();
    if (best.level == 0) {
      top.push_back(best.index);
    } else {
      for (size_t i = 0; i < kFanOut; ++i) offer(best.level - 1, best.index * kFanOut + i);
    }
  }
  graph.ForEachByPopularity([&](NodeId node) {
    if (top.size() < count && Sum(terms_of(node), weights) == 0) top.push_back(node);
    return top.size() < count;
  });
  return top;
}

}  // namespace linkrec

#pragma once

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/graph/cow_array.h"
#include "core/graph/graph.h"

namespace linkrec {

// Finds the nodes that have lately got the most followers, without looking at all nodes.
//
// A node's trend is a weighted sum of two numbers that only change with its own links, but the two
// weights change with every link of the graph. So this keeps a tree with the greatest of each
// number under each branch, and searches only the branches whose bound can beat the nodes found so
// far.
//
// Copies share memory, with CowArray's rule for threads.
class TrendIndex {
 public:
  // Neither number is negative.
  struct Terms {
    bool operator==(const Terms&) const = default;

    float older = 0;
    float newer = 0;
  };
  using TermsOfNode = absl::FunctionRef<Terms(NodeId)>;

  // `changed` has every node whose terms or visibility have changed, in any order.
  void Update(const Graph& graph, std::vector<NodeId> changed, TermsOfNode terms_of);

  // Returns up to `count` visible nodes, by their sums, and then in the order of
  // Graph::MoreFollowed.
  std::vector<NodeId> Top(const Graph& graph, Terms weights, size_t count,
                          TermsOfNode terms_of) const;

 private:
  static constexpr size_t kFanOut = 16;

  // Level 0 is the nodes themselves, of which those that are not visible count as 0.
  Terms At(const Graph& graph, size_t level, size_t index, TermsOfNode terms_of) const;

  // Entry i of level k + 1 bounds the entries from i * kFanOut of level k. The top level has one.
  std::vector<CowArray<Terms, 8>> bounds_;
};

}  // namespace linkrec

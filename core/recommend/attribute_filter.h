#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/graph/attributes.h"

namespace linkrec {

// Sets from the attributes' indexes. They may overlap.
struct IndexedNodes {
  std::vector<const NeighborList*> sets;
  size_t size = 0;
};

// Conditions on attributes, made ready for testing many nodes. It is thread-safe once they are
// added. The attributes must outlive it.
class AttributeFilter {
 public:
  // `user` may be kNoNode, which has no values. The condition must have passed Attributes::Check.
  void Add(const Attributes& attributes, const Condition& condition, NodeId user, Time now);
  // Refuses the holders of the values that the user has blocked.
  void AddBlockedValues(const Attributes& attributes, NodeId user);

  size_t size() const { return tests_.size(); }

  // These ask all tests, or the first `count` that were added.
  bool Passes(NodeId node) const { return PassesFirst(tests_.size(), node); }
  bool PassesFirst(size_t count, NodeId node) const {
    for (size_t i = 0; i < count; ++i) {
      if (tests_[i].Matches(node) == tests_[i].negated) return false;
    }
    return true;
  }

  // Appends the nodes that pass. That is quicker than to ask about each, as their lookups wait for
  // memory together.
  void AppendPassing(std::span<const NodeId> nodes, std::vector<NodeId>& passing) const;

  // Returns the fewest nodes that the index of one test can name, among which are all that pass. It
  // returns nothing if each test only refuses values.
  std::optional<IndexedNodes> Narrowest() const;

 private:
  struct Interval {
    double least;
    double most;
  };

  struct Test {
    bool Matches(NodeId node) const {
      if (!ids.empty()) return attribute->texts.HasAny(node, ids);
      if (intervals.empty()) return false;
      const std::optional<double> number = attribute->numbers.Of(node);
      if (!number) return false;
      const auto next = std::ranges::lower_bound(intervals, *number, {}, &Interval::most);
      return next != intervals.end() && next->least <= *number;
    }

    const Attribute* attribute;
    bool negated = false;
    // A node matches if it has one of the texts, or its number is in one of the closed intervals.
    // Both ascend, and at most one of the two is used.
    std::vector<TextId> ids;
    std::vector<Interval> intervals;
  };

  void AddValues(const Attribute& attribute, bool negated, std::span<const std::string> texts,
                 std::span<const double> numbers);

  std::vector<Test> tests_;
};

}  // namespace linkrec

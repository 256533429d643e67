#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "core/graph/node_sets.h"
#include "core/graph/split_array.h"

namespace linkrec {

// At most one finite number for each node, with an index for ranges. A whole number from 0 to about
// 4 billion, as the times of our age are, costs about 9 bytes, and any other 14.
//
// The readers take any node, kNoNode too. Copies share memory, with CowArray's rule for threads.
class NumberColumn {
 public:
  // The index divides times into stretches of nine hours, and other numbers into steps of 0.2%.
  explicit NumberColumn(bool holds_times = false) : holds_times_(holds_times) {}

  // Returns how many nodes have a number.
  size_t node_count() const { return node_count_; }

  std::optional<double> Of(NodeId node) const { return Decode(codes_[node]); }
  [[gnu::always_inline]] void Prefetch(NodeId node) const { codes_.Prefetch(node); }

  // Visits disjoint sets that hold all nodes whose number is in the closed range, and some others,
  // while `visit` returns true.
  void ForEachSetIn(double least, double most,
                    absl::FunctionRef<bool(const NeighborList&)> visit) const;

  // Returns whether that changed anything. Call Settle before the index is read or this is copied.
  bool Set(NodeId node, std::optional<double> number);

  bool is_settled() const { return buckets_.is_settled(); }
  void Settle();

  // Visits the nodes whose number has changed since this was copied from `before`, which may also
  // be empty.
  void ForEachEditedNode(const NumberColumn& before, absl::FunctionRef<void(NodeId)> visit) const;

  // A code is 0 for no number, 1 + a whole number if that fits into 32 bits, and otherwise the
  // number's bits in IEEE 754. A number too near to 0 for that counts as 0. Stores use this too.
  static uint64_t Encode(std::optional<double> number);
  static std::optional<double> Decode(uint64_t code) {
    if (code == 0) return std::nullopt;
    return code >> 32 == 0 ? code - 1.0 : std::bit_cast<double>(code);
  }

 private:
  // A higher number never has a lower bucket.
  uint32_t BucketOf(double number) const;

  bool holds_times_;
  SplitArray<uint64_t, uint32_t> codes_;
  NodeSets buckets_;
  NeighborList used_buckets_;  // The buckets that have nodes, as an ordered set.
  size_t node_count_ = 0;
};

}  // namespace linkrec

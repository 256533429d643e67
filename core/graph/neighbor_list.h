#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/graph/types.h"

namespace linkrec {

// A contiguous, ascending, non-empty part of a neighbour list.
struct Run {
  Time TimeAt(size_t index) const { return times.empty() ? kNoTime : times[index]; }

  std::span<const NodeId> nodes;
  std::span<const Time> times;  // empty where none of the links has a time
};

// An immutable set of neighbours in ascending order, each with an optional time. Safe to share
// between threads; a copy costs one reference count.
//
// Most lists are one run in one allocation. A longer one is a B-tree of runs, so that a list with
// one more neighbour shares all but one path with its predecessor.
class NeighborList {
 public:
  static constexpr size_t kMaxRun = 512;

  NeighborList() = default;
  NeighborList(const NeighborList& other) : part_(other.part_) {
    if (part_ != nullptr) part_->references.fetch_add(1, std::memory_order_relaxed);
  }
  NeighborList(NeighborList&& other) noexcept : part_(std::exchange(other.part_, nullptr)) {}
  NeighborList& operator=(NeighborList other) noexcept {
    std::swap(part_, other.part_);
    return *this;
  }
  ~NeighborList() {
    if (part_ != nullptr) Release();
  }

  // `nodes` ascend; `times` is empty or as long. Up to kMaxRun nodes make exactly one run.
  static NeighborList Of(std::span<const NodeId> nodes, std::span<const Time> times = {});

  // Joins non-empty lists that follow each other in order, and keeps their runs as they are.
  static NeighborList Join(std::span<const NeighborList> parts);

  // Returns this list with each edit's target put in, at the edit's time, or taken out. The targets
  // strictly ascend.
  NeighborList With(std::span<const LinkEdit> edits) const;

  size_t size() const { return part_ == nullptr ? 0 : part_->size; }
  bool empty() const { return part_ == nullptr; }

  // Whether one is a copy of the other. Lists made apart can be equal without that.
  bool SharesAllWith(const NeighborList& other) const { return part_ == other.part_; }

  // Returns the time of the link to `node`, which may be kNoTime, or nothing if there is no such
  // link.
  std::optional<Time> Find(NodeId node) const;
  bool Contains(NodeId node) const { return !empty() && Find(node).has_value(); }

  // Starts to bring the list's beginning into the cache: as many bytes as `count` nodes without
  // times take, or only the root if they are more than a run. GCC would drop a call of this.
  [[gnu::always_inline]] void Prefetch(size_t count = 32) const {
    constexpr uintptr_t kCacheLine = 64;
    // A prefetch may point beyond the list, or nowhere.
    const auto address = reinterpret_cast<uintptr_t>(part_);
    const uintptr_t end = address + sizeof(Part) + (count > kMaxRun ? 0 : count * sizeof(NodeId));
    for (uintptr_t line = address / kCacheLine * kCacheLine; line < end; line += kCacheLine)
      __builtin_prefetch(std::bit_cast<const void*>(line));
  }

  // Calls visit(Run) in ascending order.
  template <typename Visit>
  void ForEachRun(Visit&& visit) const {
    if (empty()) return;
    if (is_run()) {
      visit(run());
    } else {
      for (const NeighborList& child : children()) child.ForEachRun(visit);
    }
  }

  // Calls visit(NodeId) in ascending order.
  template <typename Visit>
  void ForEach(Visit&& visit) const {
    ForEachRun([&](Run part) {
      for (const NodeId node : part.nodes) visit(node);
    });
  }

  // Visits the neighbours from `first` upwards while `visit` returns true. Returns whether it
  // reached the end.
  bool ForEachFrom(NodeId first, absl::FunctionRef<bool(NodeId, Time)> visit) const;

  // Returns all neighbours in one span, which points into `buffer` only if the list has several
  // runs.
  std::span<const NodeId> Flatten(std::vector<NodeId>& buffer) const;

  // Returns as many of the first neighbours as the buffer has room for, in it or in the list.
  std::span<const NodeId> First(std::span<NodeId> buffer) const;

  // Like Flatten, but of a list longer than `most` it returns only that many, evenly spaced.
  std::span<const NodeId> Sample(size_t most, std::vector<NodeId>& buffer) const;

  // Visits, ascending, the nodes that `other` has too. Looks up the nodes of the shorter list in
  // the longer, so a hub costs only a logarithm. Returns false if it took only a sample of `most`.
  bool ForEachCommon(const NeighborList& other, absl::FunctionRef<void(NodeId)> visit,
                     size_t most = std::numeric_limits<size_t>::max()) const;

  // Reports how to turn the runs of `before` into this list's, taking a run's first node as its
  // key: `put` gets each new or changed run, `erase` each key that is gone. Skips what they share.
  void DiffRuns(const NeighborList& before, absl::FunctionRef<void(Run)> put,
                absl::FunctionRef<void(NodeId)> erase) const;

 private:
  // The head of an allocation. After it come either `child_count` lists, or `size` times (only if
  // `timed`) and then `size` nodes.
  struct alignas(Time) Part {
    std::atomic<uint32_t> references;
    uint32_t size;  // neighbours in the whole subtree, at least 1
    NodeId first;
    uint16_t child_count;  // 0 for a run
    bool timed;
  };

  using Lists = std::vector<NeighborList>;

  explicit NeighborList(Part* part) : part_(part) {}
  void Release();

  bool is_run() const { return part_->child_count == 0; }
  Run run() const {
    const auto* times = reinterpret_cast<const Time*>(part_ + 1);
    const size_t time_count = part_->timed ? part_->size : 0;
    return {{reinterpret_cast<const NodeId*>(times + time_count), part_->size},
            {times, time_count}};
  }
  std::span<const NeighborList> children() const {
    return {reinterpret_cast<const NeighborList*>(part_ + 1), part_->child_count};
  }
  size_t ChildFor(NodeId node) const;
  // Visits those of the ascending nodes that this list, which is not empty, has.
  void ForEachAmong(std::span<const NodeId> nodes, absl::FunctionRef<void(NodeId)> visit) const;

  static NeighborList NewRun(Run run);
  static NeighborList NewBranch(std::span<const NeighborList> children);
  static void AppendRuns(Run all, Lists& out);
  static void AppendBranches(std::span<const NeighborList> children, Lists& out);
  // Appends the subtrees that take this one's place: none, one, or several after a split.
  void AppendEdited(std::span<const LinkEdit> edits, Lists& out) const;
  void AppendMerged(std::span<const LinkEdit> edits, Lists& out) const;

  Part* part_ = nullptr;
};

}  // namespace linkrec

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/graph/cow_array.h"
#include "core/graph/neighbor_list.h"
#include "core/graph/types.h"

namespace linkrec {

// Gives each name a number, and keeps a few flags for it. A new name takes the lowest free number,
// or else the next one that has never been used, so the numbers stay below the greatest count of
// names that the table has ever held at once.
//
// Each name also has an arrival, which counts the names that came before it and is never repeated.
// Whoever keeps a number for later also keeps arrival_count(), and asks ArrivedBefore whether the
// number still means the same node.
//
// Copies are cheap and independent, with CowArray's rule for threads.
class NameTable {
 public:
  // These values are part of the store's format.
  enum Flag : uint8_t {
    kOnlyInRules = 1,  // No link or attribute has named the node yet.
    kHidden = 2,
    kFree = 4,  // The number has no name, and the next new name may take it.
    kPrivateFollows = 8,
  };
  static constexpr uint8_t kAnyPrivacy = kHidden | kPrivateFollows;
  static constexpr size_t kPageSize = 64;

  // All numbers are below this.
  size_t size() const { return size_; }
  size_t named_count() const { return size_ - nameless_; }
  size_t only_in_rules_count() const { return only_in_rules_; }
  // Counts the nodes that have kHidden, kPrivateFollows or both.
  size_t private_count() const { return private_; }

  // These three counts only ever grow.
  uint64_t reuse_count() const { return reuses_; }
  uint64_t arrival_count() const { return size_ + reuses_; }
  uint64_t erased_count() const { return arrival_count() - named_count(); }

  // The node must have a name. Its arrival equals the number until a number has been reused.
  uint64_t Arrival(NodeId node) const { return node + arrival_offsets_[node]; }
  // Whether the number has a name that it already had when arrival_count() was `count`. It takes
  // any number, kNoNode too.
  bool ArrivedBefore(NodeId node, uint64_t count) const {
    return node < size_ && !Name(node).empty() && Arrival(node) < count;
  }

  // Whether the number means the node that had this arrival. It takes any number.
  bool HasArrival(NodeId node, uint64_t arrival) const {
    return ArrivedBefore(node, arrival + 1) && Arrival(node) == arrival;
  }

  uint8_t Flags(NodeId node) const { return pages_[node / kPageSize]->flags[node % kPageSize]; }
  // Returns whether that changed it.
  bool SetFlag(NodeId node, Flag flag, bool value);

  // Returns an empty string for a nameless node. The result is valid until this table is edited or
  // destroyed.
  std::string_view Name(NodeId node) const {
    const Page& page = *pages_[node / kPageSize];
    const size_t slot = node % kPageSize;
    return {page.bytes.data() + page.offsets[slot], page.bytes.data() + page.offsets[slot + 1]};
  }

  // Starts to bring what Flags and Name look up into the cache. GCC would drop a call of this.
  [[gnu::always_inline]] void Prefetch(NodeId node) const {
    const Page* page = pages_[node / kPageSize].get();
    __builtin_prefetch(&page->offsets[node % kPageSize]);
    __builtin_prefetch(&page->flags[node % kPageSize]);
  }

  // Returns kNoNode if the name is unknown.
  NodeId Find(std::string_view name) const;

  // Returns the name's number. An unknown name is added with `flags`. It has 1 to kMaxIdBytes
  // bytes.
  NodeId Intern(std::string_view name, uint8_t flags = 0);

  // Does the same for many names in turn. That is faster, as their lookups wait for memory
  // together.
  void InternAll(std::span<const std::string_view> names, NodeId* nodes);

  NodeId AddNameless();
  // Leaves the node nameless and without flags. Its number is not used again until it is freed.
  void Erase(NodeId node);
  // Lets new names take these numbers, which ascend, are nameless, and are not free yet.
  void Free(std::span<const NodeId> nodes);

  // These two bring back what a store has kept, after all names have been added.
  void RestoreArrival(NodeId node, uint64_t arrival) {
    arrival_offsets_.Edit(node) = arrival - node;
  }
  void RestoreReuseCount(uint64_t count) { reuses_ = count; }

  // Visits, ascending, the pages of kPageSize nodes that changed since this was copied from
  // `before`.
  template <typename Visit>
  void ForEachEditedPage(const NameTable& before, Visit visit) const {
    pages_.ForEachUnshared(before.pages_, [&](size_t page) {
      if (page >= before.pages_.size() || pages_[page] != before.pages_[page]) visit(page);
    });
  }

  // Makes room for `count` names in all.
  void Reserve(size_t count);

 private:
  struct Page {
    std::string bytes;
    std::array<uint16_t, kPageSize + 1> offsets{};
    std::array<uint8_t, kPageSize> flags{};
  };

  struct Slot {
    uint32_t hash = 0;
    NodeId node = kNoNode;
  };

  NodeId Intern(std::string_view name, uint32_t hash, uint8_t flags);
  NodeId Append(std::string_view name, uint8_t flags);
  NodeId TakeFreeNumber(std::string_view name, uint8_t flags);
  void SetFlags(NodeId node, uint8_t flags);
  // Changes the bytes of the name, but neither the slots nor the counts.
  void SetName(NodeId node, std::string_view name);
  void Rehash(size_t slot_count);

  // Returns the slot that holds `name`, or the free one where it belongs.
  size_t Probe(std::string_view name, uint32_t hash) const;

  CowArray<std::shared_ptr<Page>, 6> pages_;
  // This is a hash table with linear probing. The size is 0 or a power of two, and at least a
  // quarter of the slots are free.
  CowArray<Slot, 8> slots_;
  // Each node's arrival less its number. It takes no memory while no number has been reused.
  CowArray<uint64_t, 6> arrival_offsets_;
  NeighborList free_;  // The numbers with the flag kFree, as an ordered set.
  uint64_t reuses_ = 0;
  size_t size_ = 0;
  size_t nameless_ = 0;
  size_t only_in_rules_ = 0;
  size_t private_ = 0;
};

}  // namespace linkrec

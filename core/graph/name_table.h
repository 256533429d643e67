#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/graph/cow_array.h"
#include "core/graph/types.h"

namespace linkrec {

// Numbers names densely, in the order of their first appearance, and keeps a few flags for each.
// A number is never used again. Copies are cheap and independent; the rule for threads is
// CowArray's.
class NameTable {
 public:
  // These values are stored.
  enum Flag : uint8_t {
    kOnlyInRules = 1,  // no link has named it yet
    kHidden = 2,
  };
  static constexpr size_t kPageSize = 64;

  size_t size() const { return size_; }
  size_t nameless_count() const { return nameless_; }
  size_t only_in_rules_count() const { return only_in_rules_; }
  size_t hidden_count() const { return hidden_; }

  uint8_t Flags(NodeId node) const { return pages_[node / kPageSize]->flags[node % kPageSize]; }
  // Returns whether that changed it.
  bool SetFlag(NodeId node, Flag flag, bool value);

  // Empty for a nameless node. Valid until this table is edited or destroyed.
  std::string_view Name(NodeId node) const {
    const Page& page = *pages_[node / kPageSize];
    const size_t slot = node % kPageSize;
    return {page.bytes.data() + page.offsets[slot], page.bytes.data() + page.offsets[slot + 1]};
  }

  // kNoNode if the name is unknown.
  NodeId Find(std::string_view name) const;

  // The name's number, a new one with `flags` if it is unknown. 1 to kMaxIdBytes long.
  NodeId Intern(std::string_view name, uint8_t flags = 0);

  // The same for many names in turn. Faster, as their lookups wait for memory together.
  void InternAll(std::span<const std::string_view> names, NodeId* nodes);

  NodeId AddNameless();
  // Leaves the node nameless and without flags.
  void Erase(NodeId node);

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

  // The slot that holds `name`, or the free one where it belongs.
  size_t Probe(std::string_view name, uint32_t hash) const;

  CowArray<std::shared_ptr<Page>, 6> pages_;
  // Linear probing. The size is 0 or a power of two, and at least a quarter of the slots are free.
  CowArray<Slot, 8> slots_;
  size_t size_ = 0;
  size_t nameless_ = 0;
  size_t only_in_rules_ = 0;
  size_t hidden_ = 0;
};

}  // namespace linkrec

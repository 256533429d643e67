#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/graph/cow_array.h"
#include "core/graph/types.h"

namespace linkrec {

// Numbers names densely, in the order of their first appearance. Copies are cheap and
// independent; the rule for threads is CowArray's.
class NameTable {
 public:
  size_t size() const { return size_; }

  // Valid until this table is edited or destroyed.
  std::string_view Name(NodeId node) const {
    const Page& page = *pages_[node / kPageSize];
    const size_t slot = node % kPageSize;
    return {page.bytes.data() + page.offsets[slot], page.bytes.data() + page.offsets[slot + 1]};
  }

  // kNoNode if the name is unknown.
  NodeId Find(std::string_view name) const;

  // The name's number, a new one if it is unknown. At most kMaxIdBytes long.
  NodeId Intern(std::string_view name);

  // Makes room for `count` names in all.
  void Reserve(size_t count);

 private:
  static constexpr size_t kPageSize = 64;

  struct Page {
    std::string bytes;
    std::array<uint16_t, kPageSize + 1> offsets{};
  };

  struct Slot {
    uint32_t hash = 0;
    NodeId node = kNoNode;
  };

  // The slot that holds `name`, or the free one where it belongs.
  size_t Probe(std::string_view name, uint32_t hash) const;

  CowArray<std::shared_ptr<Page>, 6> pages_;
  // Linear probing. The size is 0 or a power of two, and at least a quarter of the slots are free.
  CowArray<Slot, 8> slots_;
  size_t size_ = 0;
};

}  // namespace linkrec

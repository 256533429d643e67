#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/limits.h"
#include "core/graph/batch.h"
#include "core/graph/cow_array.h"
#include "core/graph/types.h"

namespace linkrec {

// What a write answers.
struct WriteResult {
  bool operator==(const WriteResult&) const = default;

  Revision revision = 0;
  EditCounts counts;
};

// 128 bits of a hash of a whole request, with its request id.
using RequestKey = std::pair<uint64_t, uint64_t>;

// The answer that a write with a request id has got. A receipt of revision 0 is none.
struct Receipt {
  bool operator==(const Receipt&) const = default;

  RequestKey key;
  Time time = 0;
  WriteResult result;
};

// The receipts of the latest writes, by which one that is sent again is answered without being
// applied twice. They form a ring, in which a write's revision decides its slot.
//
// Copies are cheap and independent, with CowArray's rule for threads.
class Receipts {
 public:
  static size_t SlotOf(Revision revision) { return revision % kRetryWrites; }

  Receipt At(size_t slot) const { return slot < slots_.size() ? slots_[slot] : Receipt(); }

  void Set(size_t slot, const Receipt& receipt) {
    slots_.Grow(slot + 1);
    slots_.Edit(slot) = receipt;
  }

  // Visits, in ascending order, the slots that have changed since this was copied from `before`.
  template <typename Visit>
  void ForEachEditedSlot(const Receipts& before, Visit visit) const {
    slots_.ForEachUnshared(before.slots_, [&](size_t slot) {
      if (slots_[slot] != before.At(slot)) visit(slot);
    });
  }

 private:
  CowArray<Receipt, 4> slots_;
};

}  // namespace linkrec

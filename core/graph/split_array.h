#pragma once

#include <cstddef>
#include <functional>

#include "core/graph/cow_array.h"

namespace linkrec {

// An array of unsigned numbers that are mostly small. It keeps their halves apart, and the upper
// halves take no memory while they are 0. Any index may be read, and is 0 until it is set. Copies
// share memory, with CowArray's rule for threads.
template <typename Whole, typename Half>
class SplitArray {
 public:
  Whole operator[](size_t index) const {
    return index < lower_.size() ? Whole{upper_[index]} << kHalfBits | lower_[index] : 0;
  }

  // Starts to bring an element into the cache. GCC would drop a call of this.
  [[gnu::always_inline]] void Prefetch(size_t index) const {
    if (index < lower_.size()) __builtin_prefetch(&lower_[index]);
  }

  void Set(size_t index, Whole value) {
    lower_.Grow(index + 1);
    upper_.Grow(index + 1);
    lower_.Edit(index) = static_cast<Half>(value);
    if (upper_[index] != value >> kHalfBits) upper_.Edit(index) = value >> kHalfBits;
    if (value != 0) return;
    lower_.ReleaseIfBlank(index, std::logical_not());
    upper_.ReleaseIfBlank(index, std::logical_not());
  }

  // Calls visit(index) for at least the elements that are not what they were, or have been set to
  // something other than 0, since this was copied from `before`. One may come twice.
  template <typename Visit>
  void ForEachUnshared(const SplitArray& before, Visit visit) const {
    lower_.ForEachUnshared(before.lower_, visit);
    upper_.ForEachUnshared(before.upper_, visit);
  }

 private:
  static_assert(sizeof(Whole) == 2 * sizeof(Half));
  static constexpr int kHalfBits = 8 * sizeof(Half);

  CowArray<Half, 8> lower_;
  CowArray<Half, 8> upper_;
};

}  // namespace linkrec

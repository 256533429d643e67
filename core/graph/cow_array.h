#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace linkrec {

// Returns *pointer for writing, after giving `pointer` its own copy if it shares the object.
template <typename T>
T& Unshare(std::shared_ptr<T>& pointer) {
  if (pointer == nullptr) {
    pointer = std::make_shared<T>();
  } else if (pointer.use_count() != 1) {
    pointer = std::make_shared<T>(*pointer);
  }
  return *pointer;
}

// A growing array whose copies share memory: a tree of three levels, in which an edit copies the
// one leaf and the one branch above it unless they are its own already.
//
// Any number of threads may read an array while one thread edits a copy, provided that the
// original stays alive until the editing is over.
template <typename T, int kLeafBits>
class CowArray {
 public:
  size_t size() const { return size_; }

  const T& operator[](size_t index) const { return (*LeafOf(index))[index % kLeafSize]; }

  T& Edit(size_t index) {
    Branch& branch = Unshare(root_[index / kBranchSpan]);
    return Unshare(branch[index / kLeafSize % kBranchSize])[index % kLeafSize];
  }

  // Gives back the memory of the leaf that holds `index`, if `is_blank` says of each of its
  // elements that it equals a value-initialised one.
  template <typename IsBlank>
  void ReleaseIfBlank(size_t index, IsBlank is_blank) {
    const std::shared_ptr<Leaf>& untouched = (*UntouchedBranch())[0];
    if (index >= size_ || LeafOf(index) == untouched.get()) return;
    if (!std::ranges::all_of(*LeafOf(index), is_blank)) return;
    Unshare(root_[index / kBranchSpan])[index / kLeafSize % kBranchSize] = untouched;
  }

  // New elements are value-initialised, and take no memory until they are edited. Never shrinks.
  void Grow(size_t size) {
    size_ = std::max(size_, size);
    root_.resize((size_ + kBranchSpan - 1) / kBranchSpan, UntouchedBranch());
  }

  // Calls visit(index), ascending, for a superset of the elements edited since this array was
  // copied from `before`; growing is no edit. Takes time in proportion to those edits.
  template <typename Visit>
  void ForEachUnshared(const CowArray& before, Visit visit) const {
    for (size_t index = 0; index < size_;) {
      const size_t branch = index / kBranchSpan;
      const Branch& then =
          branch < before.root_.size() ? *before.root_[branch] : *UntouchedBranch();
      if (root_[branch].get() == &then) {
        index += kBranchSpan;
      } else if (LeafOf(index) == then[index / kLeafSize % kBranchSize].get()) {
        index += kLeafSize;
      } else {
        for (const size_t end = std::min(index + kLeafSize, size_); index < end; ++index) {
          visit(index);
        }
      }
    }
  }

 private:
  static constexpr size_t kLeafSize = size_t{1} << kLeafBits;
  static constexpr size_t kBranchSize = 256;
  static constexpr size_t kBranchSpan = kLeafSize * kBranchSize;

  using Leaf = std::array<T, kLeafSize>;
  using Branch = std::array<std::shared_ptr<Leaf>, kBranchSize>;

  // These pointers own nothing, so that copying them counts no references.
  static const std::shared_ptr<Branch>& UntouchedBranch() {
    static Leaf leaf{};
    static Branch branch;
    static const auto untouched = [] {
      branch.fill({std::shared_ptr<void>(), &leaf});
      return std::shared_ptr<Branch>(std::shared_ptr<void>(), &branch);
    }();
    return untouched;
  }

  const Leaf* LeafOf(size_t index) const {
    return (*root_[index / kBranchSpan])[index / kLeafSize % kBranchSize].get();
  }

  // No pointer is null.
  std::vector<std::shared_ptr<Branch>> root_;
  size_t size_ = 0;
};

}  // namespace linkrec

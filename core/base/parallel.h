#pragma once

#include <algorithm>
#include <cstddef>

#include "absl/functional/function_ref.h"

namespace linkrec {

// Returns the number of cores that this process may use.
int CoreCount();

// So many calls may score at once. With more than the cores, long ones do not hold up short ones.
inline size_t ScoringThreads() { return std::max(2 * CoreCount(), 4); }

// Debian's Abseil, and so gRPC, looks for deadlocks whenever it takes a lock, which costs a tenth
// of a call's time. A program calls this as it starts, to turn that off.
void StopDeadlockDetection();

// Gives threads that start from now on a stack of 1 MiB. With the default of 8 MiB, a burst of
// calls could use up a limited address space.
void UseSmallThreadStacks();

// Calls work(i) once for each i below `count`, on up to `threads` threads (0 for all cores), which
// inherit the caller's priority. An exception on any of them is thrown again here.
void ParallelFor(int threads, size_t count, absl::FunctionRef<void(size_t)> work);

// Cuts the indexes below `total` into pieces that depend on `total` alone, so that sums over the
// pieces come out the same on any number of threads.
class Chunks {
 public:
  explicit Chunks(size_t total) : total_(total), size_(std::clamp<size_t>(total / 64, 64, 2048)) {}

  size_t count() const { return (total_ + size_ - 1) / size_; }
  size_t Begin(size_t chunk) const { return chunk * size_; }
  size_t Size(size_t chunk) const { return std::min(size_, total_ - Begin(chunk)); }

  // Calls work(chunk, begin, size) for each chunk, through ParallelFor.
  template <typename Work>
  void InParallel(int threads, Work work) const {
    ParallelFor(threads, count(), [&](size_t chunk) { work(chunk, Begin(chunk), Size(chunk)); });
  }

 private:
  size_t total_;
  size_t size_;
};

}  // namespace linkrec

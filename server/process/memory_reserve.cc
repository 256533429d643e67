// jemalloc gets all its memory through mmap, so this program has an mmap of its own, which the
// dynamic linker prefers to the C library's. jemalloc's extent hooks would be the official way, but
// in version 5.3 any custom hook can deadlock a thread that has so far only freed memory.

#include "server/process/memory_reserve.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <chrono>
#include <thread>

#include "core/base/attempt.h"
#include "core/base/mutex.h"

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kRetryInterval(20);
constexpr std::chrono::seconds kLongWait(5);
constexpr size_t kBlocks = 32;
constexpr size_t kBlocksNotLent = 20;

void* SystemMap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  return std::bit_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, file, offset));
}

// Blocks of address space that are never touched, and so take no memory. Thread-safe.
class Reserve {
 public:
  // Gives a block back to the system. Returns false if no more than `kept` are left.
  bool Release(size_t kept = 0) {
    const MutexLock lock(mutex_);
    if (held_ <= kept) return false;
    munmap(blocks_[--held_], kBlockBytes);
    next_refill_ = Clock::now() + kRefillDelay;
    return true;
  }

  void Refill() {
    if (held_ == kBlocks) return;
    const MutexLock lock(mutex_);
    if (Clock::now() < next_refill_) return;
    next_refill_ = Clock::now() + kRefillDelay;
    for (; held_ < kBlocks; ++held_) {
      blocks_[held_] = SystemMap(nullptr, kBlockBytes, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (blocks_[held_] == MAP_FAILED) return;
    }
  }

 private:
  static constexpr size_t kBlockBytes = 2 << 20;
  // The delay lets the allocation for which a block was released take the space first.
  static constexpr std::chrono::milliseconds kRefillDelay{150};

  Mutex mutex_;  // Taking this lock does not allocate.
  std::array<void*, kBlocks> blocks_ ABSL_GUARDED_BY(mutex_) = {};
  // This changes only under the mutex, but Refill first reads it without.
  std::atomic<size_t> held_ = 0;
  Clock::time_point next_refill_ ABSL_GUARDED_BY(mutex_);
};

// This is initialised at compile time, because the allocator runs before any constructor does.
constinit Reserve reserve;
void (*long_wait_handler)() = nullptr;  // This is null until the reserve is started.

// Maps anonymous memory at any address. It fails only if this thread's OnNoMemory allows that.
[[maybe_unused]] void* MapOrWait(size_t size, int protection, int flags) {
  const OnNoMemory::Action action = OnNoMemory::current();
  if (action == OnNoMemory::kThrow) reserve.Refill();
  for (int waits = 0; true;) {
    void* memory = SystemMap(nullptr, size, protection, flags, -1, 0);
    if (memory != MAP_FAILED || errno != ENOMEM || action == OnNoMemory::kThrow) return memory;
    if (reserve.Release(action == OnNoMemory::kWait ? 0 : kBlocksNotLent)) continue;
    if (action == OnNoMemory::kBorrowOrThrow) return memory;
    if (++waits % (kLongWait / kRetryInterval) == 0) long_wait_handler();
    std::this_thread::sleep_for(kRetryInterval);
  }
}

}  // namespace

void StartMemoryReserve(void (*on_long_wait)()) {
  long_wait_handler = on_long_wait;
  reserve.Refill();
}

void LendMemoryReserve() {
  while (reserve.Release()) {
  }
}

}  // namespace linkrec

// A sanitizer replaces mmap itself.
#ifndef LINKREC_SANITIZED
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" void* mmap(void* address, size_t size, int protection, int flags, int file,
                      off_t offset) noexcept {
  if (linkrec::long_wait_handler != nullptr && address == nullptr && (flags & MAP_ANONYMOUS) != 0)
    return linkrec::MapOrWait(size, protection, flags);
  return linkrec::SystemMap(address, size, protection, flags, file, offset);
}
#endif

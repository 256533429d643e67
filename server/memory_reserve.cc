#include "server/memory_reserve.h"

#include <jemalloc/jemalloc.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "core/base/attempt.h"
#include "fmt/format.h"

// A sanitizer's build is not linked with jemalloc, and then this is null.
#pragma weak mallctl

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kRetryInterval(20);
constexpr std::chrono::seconds kLongWait(5);
constexpr size_t kBlocks = 32;
constexpr size_t kBlocksNotLent = 20;

// Blocks of address space that are never touched, and so take no memory. Thread-safe.
class Reserve {
 public:
  // Gives a block back to the system. Returns false if no more than `kept` are left.
  bool Release(size_t kept = 0) {
    const std::lock_guard lock(mutex_);
    if (held_ <= kept) return false;
    munmap(blocks_[--held_], kBlockBytes);
    next_refill_ = Clock::now() + kRefillDelay;
    return true;
  }

  void Refill() {
    if (held_ == blocks_.size()) return;
    const std::lock_guard lock(mutex_);
    if (Clock::now() < next_refill_) return;
    next_refill_ = Clock::now() + kRefillDelay;
    for (; held_ < blocks_.size(); ++held_) {
      blocks_[held_] = mmap(nullptr, kBlockBytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (blocks_[held_] == MAP_FAILED) return;
    }
  }

 private:
  static constexpr size_t kBlockBytes = 2 << 20;
  // What a block was released for must get to it first.
  static constexpr std::chrono::milliseconds kRefillDelay{150};

  std::mutex mutex_;
  std::array<void*, kBlocks> blocks_{};
  std::atomic<size_t> held_ = 0;
  Clock::time_point next_refill_;
};

Reserve reserve;
void (*long_wait_handler)() = nullptr;
extent_hooks_t* default_hooks = nullptr;
extent_hooks_t own_hooks;

// jemalloc gets all its memory from the system through this.
void* MapExtent(extent_hooks_t* /*hooks*/, void* address, size_t size, size_t alignment, bool* zero,
                bool* commit, unsigned arena) {
  // A request for a certain address may fail, as it is only an attempt to grow in place.
  const auto action = address == nullptr ? OnNoMemory::current() : OnNoMemory::kThrow;
  if (action == OnNoMemory::kThrow) reserve.Refill();
  for (int waits = 0; true;) {
    void* extent =
        default_hooks->alloc(default_hooks, address, size, alignment, zero, commit, arena);
    if (extent != nullptr || action == OnNoMemory::kThrow) return extent;
    if (action == OnNoMemory::kBorrowOrThrow) {
      if (!reserve.Release(kBlocksNotLent)) return nullptr;
      continue;
    }
    if (reserve.Release()) continue;
    if (++waits % (kLongWait / kRetryInterval) == 0) long_wait_handler();
    std::this_thread::sleep_for(kRetryInterval);
  }
}

}  // namespace

void StartMemoryReserve(void (*on_long_wait)()) {
  unsigned arenas = 0;
  size_t size = sizeof(arenas);
  if (&mallctl == nullptr || mallctl("opt.narenas", &arenas, &size, nullptr, 0) != 0) return;
  size = sizeof(void*);
  if (mallctl("arena.0.extent_hooks", static_cast<void*>(&default_hooks), &size, nullptr, 0) != 0)
    return;
  long_wait_handler = on_long_wait;
  reserve.Refill();
  own_hooks = *default_hooks;
  own_hooks.alloc = MapExtent;
  extent_hooks_t* hooks = &own_hooks;
  for (unsigned arena = 0; arena < arenas; ++arena) {
    mallctl(fmt::format("arena.{}.extent_hooks", arena).c_str(), nullptr, nullptr,
            static_cast<void*>(&hooks), sizeof(void*));
  }
}

void LendMemoryReserve() {
  while (reserve.Release()) {
  }
}

}  // namespace linkrec

#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace linkrec {

// Lends out reusable scratch objects, of which it makes at most `capacity`, however many threads
// ask. Thread-safe; must outlive its leases.
template <typename T>
class Pool {
 public:
  using Lease = std::unique_ptr<T, std::function<void(T*)>>;

  explicit Pool(size_t capacity) : unmade_(capacity) {}

  // Waits while all objects are lent out.
  Lease Borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !idle_.empty() || unmade_ > 0; });
    if (idle_.empty()) {
      --unmade_;
      idle_.push_back(std::make_unique<T>());
    }
    Lease lease(idle_.back().release(), [this](T* object) { Return(object); });
    idle_.pop_back();
    return lease;
  }

 private:
  void Return(T* object) {
    const std::lock_guard lock(mutex_);
    idle_.emplace_back(object);
    returned_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<T>> idle_;
  size_t unmade_;
};

}  // namespace linkrec

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "core/base/mutex.h"

namespace linkrec {

// Lends out reusable scratch objects, and makes at most `capacity` of them, however many threads
// ask. It is thread-safe. The pool owns the objects and must outlive its leases.
template <typename T>
class Pool {
 public:
  using Lease = std::unique_ptr<T, std::function<void(T*)>>;

  explicit Pool(size_t capacity) : unmade_(capacity) {}

  // Returns an object as its last user left it, and waits while all are lent out. Destroying the
  // lease gives the object back.
  Lease Borrow() ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    while (idle_.empty() && unmade_ == 0) returned_.Wait(mutex_);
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
    const MutexLock lock(mutex_);
    idle_.emplace_back(object);
    returned_.Signal();
  }

  Mutex mutex_;
  CondVar returned_;
  std::vector<std::unique_ptr<T>> idle_ ABSL_GUARDED_BY(mutex_);
  size_t unmade_ ABSL_GUARDED_BY(mutex_);  // This many more objects may be made.
};

}  // namespace linkrec

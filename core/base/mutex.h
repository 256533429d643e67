// The standard library's locks, with the annotations by which clang checks that each member marked
// ABSL_GUARDED_BY is only used under its lock. scripts/lint runs that check.
//
// Clang does not know that a lambda runs under the lock of the function around it, so such a lambda
// is marked ABSL_EXCLUSIVE_LOCKS_REQUIRED, or calls AssertHeld.

#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>

#include "absl/base/thread_annotations.h"
#include "core/base/priority.h"

namespace linkrec {

class ABSL_LOCKABLE Mutex {
 public:
  // Says that background work may nap while it holds the mutex, and must stop that for a waiter.
  struct HeldDuringNaps {};

  Mutex() = default;
  explicit Mutex(HeldDuringNaps /*unused*/) : ends_naps_(true) {}

  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() {
    if (!ends_naps_) return mutex_.lock();
    const NoNaps waiting;
    mutex_.lock();
  }
  void Unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }
  // Tells the analysis that the caller holds the lock. It checks nothing at run time.
  void AssertHeld() const ABSL_ASSERT_EXCLUSIVE_LOCK() {}

 private:
  friend class CondVar;
  std::mutex mutex_;
  bool ends_naps_ = false;
};

// Holds a mutex until it is destroyed, except between a call of Unlock and one of Lock.
class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : mutex_(mutex) {
    mutex_.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() ABSL_UNLOCK_FUNCTION() {
    if (held_) mutex_.Unlock();
  }

  void Unlock() ABSL_UNLOCK_FUNCTION() {
    held_ = false;
    mutex_.Unlock();
  }
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() {
    mutex_.Lock();
    held_ = true;
  }

 private:
  Mutex& mutex_;
  bool held_ = true;
};

// A wait can end without a signal, so callers test their condition in a loop.
class CondVar {
 public:
  using Clock = std::chrono::steady_clock;

  void Wait(Mutex& mutex) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    condition_.wait(lock);
    lock.release();
  }

  // Returns false once the deadline has passed.
  bool WaitUntil(Mutex& mutex, Clock::time_point deadline) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    const std::cv_status status = condition_.wait_until(lock, deadline);
    lock.release();
    return status == std::cv_status::no_timeout;
  }

  void Signal() { condition_.notify_one(); }
  void SignalAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

// A mutex for which a thread can stop waiting.
class ABSL_LOCKABLE TimedMutex {
 public:
  // Returns false if the lock could not be had in that time.
  bool TryLockFor(std::chrono::milliseconds time) ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) {
    // ThreadSanitizer does not know the call that would wait by the steady clock.
    return mutex_.try_lock_until(std::chrono::system_clock::now() + time);
  }
  void Unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }

 private:
  std::timed_mutex mutex_;
};

// Takes over a lock that TryLockFor has got, and holds it until it is destroyed.
class ABSL_SCOPED_LOCKABLE TimedMutexLock {
 public:
  TimedMutexLock(TimedMutex& mutex, std::adopt_lock_t /*tag*/) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex)
      : mutex_(mutex) {}
  TimedMutexLock(const TimedMutexLock&) = delete;
  TimedMutexLock& operator=(const TimedMutexLock&) = delete;
  ~TimedMutexLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  TimedMutex& mutex_;
};

// A lock that many readers can hold at once, or else one writer.
class ABSL_LOCKABLE SharedMutex {
 public:
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { mutex_.lock(); }
  bool TryLock() ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) { return mutex_.try_lock(); }
  void Unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }
  void LockShared() ABSL_SHARED_LOCK_FUNCTION() { mutex_.lock_shared(); }
  void UnlockShared() ABSL_UNLOCK_FUNCTION() { mutex_.unlock_shared(); }
  // Like Mutex::AssertHeld, for a reader.
  void AssertReaderHeld() const ABSL_ASSERT_SHARED_LOCK() {}

 private:
  std::shared_mutex mutex_;
};

class ABSL_SCOPED_LOCKABLE ReaderLock {
 public:
  explicit ReaderLock(SharedMutex& mutex) ABSL_SHARED_LOCK_FUNCTION(mutex) : mutex_(mutex) {
    mutex_.LockShared();
  }
  ReaderLock(const ReaderLock&) = delete;
  ReaderLock& operator=(const ReaderLock&) = delete;
  ~ReaderLock() ABSL_UNLOCK_FUNCTION() { mutex_.UnlockShared(); }

 private:
  SharedMutex& mutex_;
};

class ABSL_SCOPED_LOCKABLE WriterLock {
 public:
  explicit WriterLock(SharedMutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : mutex_(mutex) {
    mutex_.Lock();
  }
  // Takes over a lock that TryLock has got.
  WriterLock(SharedMutex& mutex, std::adopt_lock_t /*tag*/) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex)
      : mutex_(mutex) {}
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  SharedMutex& mutex_;
};

}  // namespace linkrec

#pragma once

#include <list>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/mutex.h"

namespace linkrec {

// A call takes its turn in one of these queues. Each has limits of its own, so that a flood of one
// kind of call leaves room for the others.
enum class Queue {
  kList,      // The call scores candidates for one node.
  kBulk,      // The call scores many nodes or pairs, on all cores at low priority.
  kQuick,     // The call looks something up.
  kWrite,     // The call commits one write.
  kLong,      // The call is a stream, or works on a whole graph.
  kRevision,  // A read waits here until a replica has its revision, and then joins its own queue.
};

// Limits how many calls of each queue run, and how many wait for their turn. Thread-safe.
class Admission {
 private:
  class Places;
  struct Leave {
    void operator()(Places* places) const;
  };

 public:
  // A call may run for as long as it holds its ticket.
  using Ticket = std::unique_ptr<Places, Leave>;

  explicit Admission(size_t most_waiting);

  // Returns the greatest number of calls that can run or wait at once. Each holds a thread.
  size_t capacity() const;

  // Waits for the call's turn. Fails at once with OVERLOADED if the queue is full, and is cancelled
  // if `abandoned` returns true during the wait.
  absl::StatusOr<Ticket> Enter(Queue queue, absl::FunctionRef<bool()> abandoned);

 private:
  // The places of one queue, for calls that run and for calls that wait.
  class Places {
   public:
    Places(size_t most_running, size_t most_waiting)
        : most_running_(most_running), most_waiting_(most_waiting) {}

    size_t capacity() const { return most_running_ + most_waiting_; }
    absl::StatusOr<Ticket> Take(absl::FunctionRef<bool()> abandoned) ABSL_LOCKS_EXCLUDED(mutex_);
    // Hands a running call's place to the call that has waited longest, if there is one.
    void Release() ABSL_LOCKS_EXCLUDED(mutex_);

   private:
    struct Waiter {
      CondVar woken;
      bool admitted = false;
    };

    const size_t most_running_;
    const size_t most_waiting_;
    Mutex mutex_;
    size_t running_ ABSL_GUARDED_BY(mutex_) = 0;
    // The oldest comes first. The mutex also guards the waiters themselves.
    std::list<Waiter*> waiting_ ABSL_GUARDED_BY(mutex_);
  };

  Places list_;
  Places bulk_;
  Places quick_;
  Places write_;
  Places long_;
  Places revision_;
};

}  // namespace linkrec

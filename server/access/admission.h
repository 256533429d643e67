#pragma once

#include <array>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/access/methods.h"

namespace linkrec {

// Bounds the calls that run, and those that wait their turn, in each lane. Thread-safe.
class Admission {
 private:
  struct Queue;
  struct Leave {
    void operator()(Queue* queue) const;
  };

 public:
  // A call's place, until it is destroyed.
  using Ticket = std::unique_ptr<Queue, Leave>;

  explicit Admission(size_t most_waiting);

  // The most calls that hold a thread at once.
  size_t capacity() const;

  // Fails at once if the lane is full, and when `abandoned` says so while it waits.
  absl::StatusOr<Ticket> Enter(Lane lane, absl::FunctionRef<bool()> abandoned);

 private:
  struct Waiter {
    std::condition_variable woken;
    bool admitted = false;
  };
  struct Queue {
    size_t most_running = 0;
    size_t most_waiting = 0;
    std::mutex mutex;
    size_t running = 0;
    std::list<Waiter*> waiting;  // first come, first served
  };

  std::array<Queue, static_cast<size_t>(Lane::kCount)> queues_;
};

}  // namespace linkrec

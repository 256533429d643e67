#pragma once

#include "core/base/mutex.h"
#include "core/replication/nats/jetstream.h"

namespace linkrec {

// Keeps the streams of one log within NATS's limit on storage. A cluster that is over its limit
// elects no leaders, so that nothing can be deleted from it either, until the limit is raised.
//
// An eighth of what the streams hold, and a little more, is kept in reserve. Each replica may store
// a part of that before it asks again. Thread-safe. `jetstream` must outlive it.
class NatsRoom {
 public:
  // The arguments name the streams of the entries, the key-value bucket and the object bucket.
  NatsRoom(JetStream& jetstream, std::string log, std::string values, std::string objects)
      : jetstream_(jetstream),
        log_(std::move(log)),
        values_(std::move(values)),
        objects_(std::move(objects)) {}

  // Asks NATS whether it could hold so many more bytes. Like Take, it fails only with DISK_FULL,
  // and succeeds if NATS does not say how much room it has.
  absl::Status Check(uint64_t bytes);
  // Must be called before a message of that size is stored. It asks NATS only now and then.
  absl::Status Take(uint64_t bytes);

 private:
  using Clock = std::chrono::steady_clock;

  // Returns the size of the reserve, or fails if that and so many more bytes would not fit.
  absl::StatusOr<uint64_t> Measure(uint64_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  JetStream& jetstream_;
  const std::string log_;
  const std::string values_;
  const std::string objects_;

  Mutex mutex_;
  uint64_t allowance_ ABSL_GUARDED_BY(mutex_) = 0;  // So many bytes may be stored without asking.
  uint64_t known_to_fit_ ABSL_GUARDED_BY(mutex_) = 0;
  Clock::time_point known_until_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace linkrec

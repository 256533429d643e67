#pragma once

#include "core/base/mutex.h"
#include "core/replication/nats/jetstream.h"

namespace linkrec {

// Deletes the oldest messages of a stream with one subject, so that no file of NATS keeps them.
//
// NATS packs messages into files of up to 8 MiB, and removes a file with its last message. So only
// the last 8 MiB before the cut can share a file with what is kept. Those are overwritten one by
// one, and all before them are dropped. Thread-safe. `jetstream` must outlive it.
class NatsTrimmer {
 public:
  NatsTrimmer(JetStream& jetstream, std::string stream)
      : jetstream_(jetstream), stream_(std::move(stream)) {}

  // This implements Log::Trim.
  absl::Status Trim(uint64_t first_kept);

 private:
  // Returns the number of the first message that may share a file with `first_kept`.
  absl::StatusOr<uint64_t> FirstNear(const std::string& subject, uint64_t first_kept);

  JetStream& jetstream_;
  const std::string stream_;

  Mutex mutex_;  // This is held throughout a call of Trim.
  // These remember FirstNear's latest result, and the arguments that gave it.
  uint64_t first_near_ ABSL_GUARDED_BY(mutex_) = 0;
  std::pair<std::string, uint64_t> first_near_to_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace linkrec

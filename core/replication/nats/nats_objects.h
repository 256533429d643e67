#pragma once

#include <set>

#include "core/base/mutex.h"
#include "core/replication/nats/nats_room.h"

namespace linkrec {

// A bucket of JetStream's object store, which libnats 3.4 has no calls for. It is the stream
// OBJ_<bucket>, with an object's chunks under $O.<bucket>.C.<id> and then its description, in JSON,
// under $O.<bucket>.M.<name in base64>. Here the id is the name. The methods are those of Log.
// Thread-safe. `jetstream` and `room` must outlive it.
class NatsObjects {
 public:
  NatsObjects(JetStream& jetstream, NatsRoom& room, const NatsOptions& options)
      : jetstream_(jetstream),
        room_(room),
        bucket_(options.name),
        abandoned_after_(options.abandoned_after) {}

  static std::string StreamOf(const std::string& bucket) { return "OBJ_" + bucket; }

  absl::Status Create(int copies);
  absl::Status Put(const std::string& name, std::string_view bytes);
  absl::StatusOr<std::string> Get(const std::string& name);
  absl::StatusOr<std::vector<Log::Object>> List();
  absl::Status Delete(const std::string& name);
  absl::Status Sweep();

 private:
  using Clock = std::chrono::steady_clock;
  struct Unfinished {
    uint64_t chunks = 0;
    Clock::time_point since;  // This is when it was first seen with that many chunks.
  };

  absl::Status Upload(const std::string& name, std::string_view bytes);
  absl::Status EraseSubject(const std::string& subject);
  // Returns the unfinished objects that count as abandoned. `asked` is when the description of
  // the stream was requested.
  std::vector<std::string> Abandoned(const JetStream::Stream& stream, Clock::time_point asked);

  std::string Stream() const { return StreamOf(bucket_); }
  std::string Chunks(const std::string& name) const { return "$O." + bucket_ + ".C." + name; }
  std::string Description(const std::string& name) const;

  JetStream& jetstream_;
  NatsRoom& room_;
  const std::string bucket_;
  const std::chrono::milliseconds abandoned_after_;

  Mutex mutex_;
  // These are this replica's failed uploads that are still to be deleted.
  std::set<std::string> failed_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Unfinished> unfinished_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace linkrec

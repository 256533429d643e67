#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "client/client.h"
#include "client/sync/facts.h"
#include "client/sync/replication.h"
#include "client/sync/requirements.h"

namespace linkrec::sync {

// The stream moves its source on at least this often, and looks at the schema again.
inline constexpr std::chrono::seconds kHeartbeat(5);

// What a graph's source holds of a database.
struct Position {
  static Position Parse(const std::string& text);
  std::string Text() const;

  // These are hashes of an Inspection's, and the second also of the server's log.
  std::string origin;
  std::string state;
  Lsn lsn = 0;
};

// The graph that follows a database.
struct Destination {
  const Client& client;
  std::string graph;

  // Writes the changes and the step as one, and returns the revision.
  absl::StatusOr<uint64_t> Write(std::vector<v1::Change> changes, const v1::SourceStep& step) const;
};

// Applies a slot's transactions to the graph, several whole ones in each write. PostgreSQL is told
// only of positions that the graph has stored, so a slot that is ahead of the graph proves a gap.
class Stream {
 public:
  // All that is given by reference must outlive the stream.
  struct Parts {
    const Config& config;
    const Inspection& inspection;
    Postgres& database;
    Replication& replication;
    const Destination& destination;
    FactConverter& converter;
  };

  Stream(const Parts& parts, v1::Source stored)
      : parts_(parts),
        stored_(std::move(stored)),
        reached_(Position::Parse(stored_.position())),
        reached_time_(stored_.time()) {}

  // Returns only with a failure, which may be a NeedsComparison.
  absl::Status Run();

 private:
  using Clock = std::chrono::steady_clock;

  // Once the stream has come that far, the graph has all that the database held at that time.
  struct Probe {
    Lsn lsn = 0;
    int64_t time = 0;
  };

  absl::Status Step();
  absl::Status Take(const Replication::Message& message);
  absl::Status Beat();
  absl::Status CheckSchema() const;
  absl::Status Store();

  const Parts parts_;
  Decoder decoder_{parts_.inspection.schema};
  v1::Source stored_;
  // The transactions between the stored position and the one that the stream has reached.
  std::vector<Transaction> waiting_;
  size_t waiting_rows_ = 0;
  Position reached_;
  int64_t reached_time_;
  std::optional<Probe> probe_;
  Clock::time_point next_beat_;
  Clock::time_point last_heard_ = Clock::now();
};

}  // namespace linkrec::sync

#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace linkrec {

// The newest format of entries that this version can read. Each reader announces it to the log.
inline constexpr int kLogFormat = 2;

// All that replicas need of the system that orders their writes: a log of small entries, large
// objects beside it, and a few values that can be swapped atomically.
//
// Thread-safe. No call waits longer than a few seconds without progress. A call fails as NOT_FOUND
// if what it asks for does not exist, with DISK_FULL if there is no room for what it stores, and
// otherwise as UNAVAILABLE, with a reason. What is deleted also leaves that system's files.
class Log {
 public:
  struct Entry {
    uint64_t position;  // Positions are consecutive, and start at 1.
    std::string bytes;
  };

  struct Extent {
    std::string identity;  // A log that is made again under the same name gets another identity.
    uint64_t first = 1;    // The entries before this one have been trimmed.
    uint64_t last = 0;
  };

  class Reader {
   public:
    virtual ~Reader() = default;
    // Returns nothing if no entry comes in that time. A reader skips entries that are deleted.
    // After a fault it may stop returning entries; the caller must notice that, and make another
    // reader.
    virtual absl::StatusOr<std::optional<Entry>> Next(std::chrono::milliseconds wait) = 0;
  };

  struct Object {
    std::string name;
    std::chrono::system_clock::time_point time;  // This is measured by the log's own clock.
  };

  struct Value {
    std::string bytes;     // This is empty if the value was never set, or was deleted.
    uint64_t version = 0;  // This is 0 if the value was never set.
  };

  virtual ~Log() = default;

  // Creates the log, unless it exists.
  virtual absl::Status Create() = 0;
  virtual absl::StatusOr<Extent> GetExtent() = 0;

  // Stores an entry, but only in the log of that identity, and returns its position. If an entry
  // with that id was stored in the last two minutes, it returns that entry's position instead.
  virtual absl::StatusOr<uint64_t> Append(const std::string& identity, const std::string& id,
                                          std::string_view bytes) = 0;
  virtual absl::StatusOr<size_t> MostEntryBytes() = 0;

  virtual absl::StatusOr<std::string> Get(uint64_t position) = 0;
  virtual absl::StatusOr<std::unique_ptr<Reader>> Read(uint64_t from) = 0;
  // Returns true if the log has a reader that announced a format below kLogFormat or none at all,
  // or a reader whose format cannot be found out just now. A reader whose process died still counts
  // for up to half a minute. A replica has no reader while it is stopped, cut off from the log or
  // installing a snapshot, and is then not seen.
  virtual absl::StatusOr<bool> HasOlderReaders() = 0;
  // Deletes the entries before that position, oldest first, or as many as it can in a few seconds.
  virtual absl::Status Trim(uint64_t first_kept) = 0;

  // A name consists of a-z, 0-9 and -, and is used only once. A damaged object counts as missing.
  virtual absl::Status PutObject(const std::string& name, std::string_view bytes) = 0;
  virtual absl::StatusOr<std::string> GetObject(const std::string& name) = 0;
  // The list includes objects whose upload is not finished.
  virtual absl::StatusOr<std::vector<Object>> ListObjects() = 0;
  virtual absl::Status DeleteObject(const std::string& name) = 0;
  // Deletes what failed uploads have left behind, including those of replicas that died. It needs
  // no room, and should be called about once a second.
  virtual absl::Status SweepObjects() = 0;

  virtual absl::StatusOr<Value> GetValue(const std::string& key) = 0;
  // Sets the value if it is still at `replacement.version`, and returns its new version.
  virtual absl::StatusOr<uint64_t> SwapValue(const std::string& key, const Value& replacement) = 0;
};

}  // namespace linkrec

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/base/logger.h"
#include "core/engine/committer.h"
#include "core/models/model_sequencer.h"
#include "core/models/model_shelf.h"

namespace linkrec {

// All that a store holds, but for the models' bytes.
struct Contents {
  std::shared_ptr<const Catalog> catalog;
  std::map<GraphKey, v1::ModelIndex> models;
  uint64_t checkpoint = 0;
};

struct ReplicaStatus {
  bool ready = false;  // It is far enough to answer calls.
  uint64_t lag_entries = 0;
  double lag_seconds = 0;  // This is the time since it was last known to be up to date.
  absl::Status fault;      // This says why it refuses writes, if it does.
};

// The parts of an engine on which its sequencer and its background threads work. They outlive
// those.
struct EngineParts {
  Contents Pin() const {
    Contents contents{committer.Current()};
    for (const auto& [name, entry] : contents.catalog->graphs)
      contents.models[entry.key] = shelf.Get(entry.key)->index;
    return contents;
  }

  Store& store;
  Committer& committer;
  ModelShelf& shelf;
  Logger log;
};

// Puts all changes into one order, and applies them: by itself on a single server, or through a
// log that replicas share. Thread-safe.
class Sequencer : public ModelSequencer {
 public:
  // Returns once the command is durable and visible on this server.
  virtual absl::StatusOr<WriteResult> Write(Command command) = 0;

  // Returns the contents at one point of the order, which replicas keep for a minute. A
  // `checkpoint` of 0 makes a new one.
  virtual absl::StatusOr<Contents> Checkpoint(uint64_t checkpoint) = 0;

  // Waits a few seconds for a revision that another replica has acknowledged. Fails if that
  // revision may exist, but has not come.
  virtual absl::Status AwaitRevision(Revision /*revision*/) { return absl::OkStatus(); }

  // Returns nothing on a single server.
  virtual std::optional<ReplicaStatus> replica_status() const { return std::nullopt; }
};

}  // namespace linkrec

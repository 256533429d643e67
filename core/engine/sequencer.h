#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/engine/committer.h"
#include "core/engine/model_shelf.h"

namespace linkrec {

// All that a store holds, but for the models' bytes.
struct Contents {
  std::shared_ptr<const Catalog> catalog;
  std::map<GraphKey, v1::ModelIndex> models;
  uint64_t checkpoint = 0;
};

struct ReplicaStatus {
  bool ready = false;  // to answer calls
  uint64_t lag_entries = 0;
  double lag_seconds = 0;  // since it last knew that it had applied the whole log
  absl::Status fault;      // why it refuses writes, if it does
};

enum class Severity { kInfo, kError };
using Logger = std::function<void(Severity, const std::string&)>;

// What a sequencer changes. These outlive it.
struct Replicated {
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
class Sequencer {
 public:
  virtual ~Sequencer() = default;

  // Each returns once the change is durable and visible here.
  virtual absl::StatusOr<WriteResult> Write(Command command) = 0;
  virtual absl::StatusOr<v1::ModelInfo> AddModel(GraphKey graph, LiveModel model,
                                                 const Progress& progress) = 0;
  virtual absl::Status UseModel(GraphKey graph, uint64_t version) = 0;

  // Calls `train` once no other replica is training, and the models of those that were have come.
  virtual absl::Status TakeTurnToTrain(const Progress& progress,
                                       absl::FunctionRef<absl::Status(const Progress&)> train) = 0;

  // The contents at one point of the order, which replicas keep for a minute. 0 makes a new one.
  virtual absl::StatusOr<Contents> Checkpoint(uint64_t checkpoint) = 0;

  // Gives a revision that another replica has acknowledged a few seconds to come. Fails if it may
  // exist, but has not come.
  virtual absl::Status AwaitRevision(Revision /*revision*/) { return absl::OkStatus(); }

  // Nothing on a single server.
  virtual std::optional<ReplicaStatus> replica_status() const { return std::nullopt; }
};

}  // namespace linkrec

#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/graph/catalog.h"
#include "core/scorers/live_model.h"

namespace linkrec {

// Puts changes of models into one order with all other writes, and has the shelf apply them. A
// single server does that directly, and a replica through its log. Implementations are thread-safe.
class ModelSequencer {
 public:
  virtual ~ModelSequencer() = default;

  // Both return once the change is durable and visible on this server.
  virtual absl::StatusOr<v1::ModelInfo> AddModel(GraphKey graph, LiveModel model,
                                                 const Progress& progress) = 0;
  virtual absl::Status UseModel(GraphKey graph, uint64_t version) = 0;

  // Calls `train` once no other replica is training, and the models of those that were have come.
  virtual absl::Status TakeTurnToTrain(const Progress& progress,
                                       absl::FunctionRef<absl::Status(const Progress&)> train) = 0;

  // Whether this server could make any kind of change now. A replica cannot while it has lost its
  // log, or while replicas of an earlier version share it. Background work waits for that.
  virtual bool TakesAllChanges() const { return true; }
};

}  // namespace linkrec

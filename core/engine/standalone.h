#pragma once

#include "core/base/error.h"
#include "core/engine/sequencer.h"
#include "core/engine/writer.h"

namespace linkrec {

// The sequencer of a single server.
class Standalone final : public Sequencer {
 public:
  explicit Standalone(EngineParts state) : state_(std::move(state)), writer_(state_.committer) {}

  absl::StatusOr<WriteResult> Write(Command command) override {
    return writer_.Write(std::move(command));
  }

  absl::StatusOr<v1::ModelInfo> AddModel(GraphKey graph, LiveModel model,
                                         const Progress& progress) override {
    return state_.shelf.Add(graph, std::move(model), progress);
  }

  absl::Status UseModel(GraphKey graph, uint64_t version) override {
    return state_.shelf.Use(graph, version);
  }

  absl::Status TakeTurnToTrain(const Progress& progress,
                               absl::FunctionRef<absl::Status(const Progress&)> train) override {
    return train(progress);
  }

  absl::StatusOr<Contents> Checkpoint(uint64_t checkpoint) override {
    if (checkpoint == 0) return state_.Pin();
    return Error(Reason::kInvalidField, "checkpoint: this server is not a replica");
  }

 private:
  const EngineParts state_;
  Writer writer_;
};

}  // namespace linkrec

// Converts between the messages of SyncService and the engine's types.

#pragma once

#include "core/engine/comparison.h"
#include "core/engine/joint_command.h"
#include "linkrec/v1/sync_service.pb.h"
#include "server/handlers/call.h"
#include "server/handlers/import_buffer.h"

namespace linkrec {

// Counts what a stream has brought of edits other than an import's links.
class ItemBudget {
 public:
  explicit ItemBudget(size_t most_items) : most_items_(most_items) {}

  // Fails past the limits of the call, or if the items would not fit into memory.
  absl::Status Spend(size_t items, size_t bytes);

 private:
  size_t most_items_;
  size_t items_ = 0;
  size_t bytes_ = 0;
};

// Checks and holds the messages of one call of MakeEqual.
class WantedBuffer {
 public:
  absl::Status Start(const v1::MakeEqualRequest::Settings& settings);
  absl::Status Add(const v1::MakeEqualRequest& message);

  uint64_t self_links() const { return links_.self_links(); }
  Wanted Take();

 private:
  absl::Status AddRule(const v1::Rule& rule);
  absl::Status AddAttributes(const v1::NodeAttributes& node);

  Wanted wanted_;
  ImportBuffer links_;
  ItemBudget budget_{kMaxComparedItems};
};

absl::Status AddChange(const v1::Change& change, Time now, JointCommand& command);
absl::Status SetStep(const v1::SourceStep& step, JointCommand& command);

// Returns a part for each one of the settings' scope.
v1::MakeEqualResponse::Summary SummaryOf(const Difference& difference,
                                         const v1::MakeEqualRequest::Settings& settings);

// Sends the difference as changes. Returns false if the stream is over.
bool SendChanges(const Difference& difference, Send<v1::MakeEqualResponse> send);

}  // namespace linkrec

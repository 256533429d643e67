#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "core/engine/command.h"
#include "core/graph/catalog.h"
#include "core/storage/store.h"

namespace linkrec {

// Takes a store from one revision to the next. It applies a group of commands to a draft, syncs the
// difference in one commit, and only then shows the draft to readers. So nobody ever sees a write
// that a crash could take back.
//
// After a failed commit all others fail: until Recover finds room if the disk was full, until
// Rebuild if the store is damaged, and otherwise for good. Thread-safe. The store must outlive it.
class Committer final : public CatalogSource {
 public:
  using Results = std::vector<absl::StatusOr<WriteResult>>;

  // `loaded` is what the store holds.
  Committer(Store& store, Catalog loaded);

  // Gives each command's own result, or fails as a whole. `mark` is stored with them.
  absl::StatusOr<Results> Commit(std::vector<Command> commands,
                                 const std::optional<LogMark>& mark = std::nullopt);

  // Replaces all by a snapshot of another store.
  absl::Status Install(std::string_view snapshot);

  // The latest durable catalog. Never waits for a commit.
  std::shared_ptr<const Catalog> Current() const override;

  // Why commits are refused, if they are. Never waits for a commit.
  absl::Status failure() const;

  // To be called now and then.
  void Recover();

  // Has `fill` write the current catalog into a store that replaces the damaged one. Commits wait.
  absl::Status Rebuild(Store::Filler fill);

  // `observer`, which may be null, gets the seconds that each commit took.
  void Observe(std::function<void(double)> observer);

 private:
  // Takes note of a failed write to the store, and returns what its callers are told.
  absl::Status Fail(const absl::Status& cause, std::shared_ptr<const Catalog> in_doubt);
  // `catalog` may be null.
  void Publish(std::shared_ptr<const Catalog> catalog, absl::Status failure);

  Store& store_;

  std::mutex commit_mutex_;
  std::function<void(double)> observer_;
  std::shared_ptr<const Catalog> in_doubt_;  // of the commit that found the disk full

  mutable std::mutex state_mutex_;
  std::shared_ptr<const Catalog> current_;
  absl::Status failure_;
};

}  // namespace linkrec

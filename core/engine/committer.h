#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/mutex.h"
#include "core/engine/command.h"
#include "core/engine/receipt_index.h"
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

  using Preparer = std::function<void(const Catalog&)>;

  // `loaded` is what the store holds. `prepare`, if given, gets each commit's catalog once that is
  // durable, and before readers see it. It only saves them work, so it may run out of memory.
  Committer(Store& store, Catalog loaded, Preparer prepare = nullptr);

  // Gives each command's own result, or fails as a whole. `mark` is stored with them.
  absl::StatusOr<Results> Commit(std::vector<Command> commands,
                                 const std::optional<LogMark>& mark = std::nullopt);

  // Replaces all contents by a snapshot of another store.
  absl::Status Install(std::string_view snapshot);

  // Returns the latest durable catalog. It never waits for a commit.
  std::shared_ptr<const Catalog> Current() const override;

  // Returns why commits are refused, if they are. It never waits for a commit.
  absl::Status failure() const;

  // Returns once the commit that is under way, if any, has ended. All that the store held when this
  // was called is then visible.
  void AwaitCommit();

  // Returns the answer that a recent request with that key has got. It waits for a commit.
  std::optional<WriteResult> FindReceipt(const RequestKey& key, Time now);

  // Resumes writes if the disk was full and has room again. The store's keeper calls it regularly.
  void Recover();

  // Has `fill` write the current catalog into a store that replaces the damaged one. Commits wait.
  absl::Status Rebuild(Store::Filler fill);

  // `observer`, which may be null, gets the seconds that each commit took.
  void Observe(std::function<void(double)> observer);

 private:
  // Takes note of a failed write to the store, and returns what its callers are told.
  absl::Status Fail(const absl::Status& cause, std::shared_ptr<const Catalog> in_doubt)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  // A null `catalog` leaves the current one as it is.
  void Publish(std::shared_ptr<const Catalog> catalog, absl::Status failure)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);

  void Prepare(const Catalog& next) const;

  Store& store_;
  const Preparer prepare_;

  // This is held for a whole commit, and is taken before the store's locks.
  Mutex commit_mutex_;
  std::function<void(double)> observer_ ABSL_GUARDED_BY(commit_mutex_);
  // The catalog of the commit that found the disk full, which may or may not have been stored.
  std::shared_ptr<const Catalog> in_doubt_ ABSL_GUARDED_BY(commit_mutex_);
  // The index of the current catalog's receipts, or nothing if it has to be built again.
  std::optional<ReceiptIndex> receipt_index_ ABSL_GUARDED_BY(commit_mutex_);

  // This is only held to read or swap these two.
  mutable Mutex state_mutex_;
  std::shared_ptr<const Catalog> current_ ABSL_GUARDED_BY(state_mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(state_mutex_);
};

}  // namespace linkrec

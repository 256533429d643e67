#include "core/engine/store_keeper.h"

#include <algorithm>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/ticker.h"

namespace linkrec {
namespace {

constexpr std::chrono::milliseconds kTickInterval(500);
constexpr std::chrono::milliseconds kLongestPause(30'000);

}  // namespace

StoreKeeper::StoreKeeper(Replicated state, std::chrono::milliseconds verify_interval)
    : state_(std::move(state)),
      verify_interval_(verify_interval),
      next_verify_(Clock::now() + verify_interval) {
  for (const std::string& fault : state_.shelf.LoadAll()) state_.log(Severity::kError, fault);
  thread_ = Every(kTickInterval, [this] { Tick(); });
}

StoreKeeper::~StoreKeeper() {
  thread_ = {};
  const absl::Status status = Attempt("verifying the store", [&] {
    absl::Status verified = state_.store.Verify();
    if (state_.store.damage().ok()) return verified;
    state_.log(Severity::kError,
               fmt::format("{}; it is written anew from memory before the server ends",
                           MessageOf(state_.store.damage())));
    logged_damage_ = true;
    return Rebuild();
  });
  if (status.ok()) return;
  state_.log(Severity::kError,
             state_.store.damage().ok()
                 ? fmt::format("the store could not be verified: {}", MessageOf(status))
                 : fmt::format("the store stays damaged, so the next start needs a backup: {}",
                               MessageOf(status)));
}

void StoreKeeper::Tick() {
  if (state_.store.damage().ok()) state_.committer.Recover();
  if (Clock::now() >= next_verify_ && state_.store.damage().ok()) {
    next_verify_ = Clock::now() + verify_interval_;
    // Damage is dealt with below, and any other fault may have passed by the next time.
    state_.store.Verify().IgnoreError();
  }
  const bool is_new_damage = !state_.store.damage().ok() && !logged_damage_;
  if (Clock::now() < next_try_ && !is_new_damage) return;

  absl::Status fault = Attempt("looking after the store", [&] { return CatchUp(); });
  pause_ = fault.ok() ? kTickInterval / 2 : std::clamp(2 * pause_, kTickInterval, kLongestPause);
  next_try_ = Clock::now() + pause_;
  if (fault.ok()) fault = state_.committer.failure();
  const std::string kind = fault.ok() ? "" : ReasonOf(fault) + StatusCodeToString(fault.code());
  if (std::exchange(logged_fault_, kind) == kind) return;
  state_.log(fault.ok() ? Severity::kInfo : Severity::kError,
             fault.ok() ? "the store works again" : std::string(fault.message()));
}

absl::Status StoreKeeper::CatchUp() {
  if (!state_.store.damage().ok()) {
    if (const absl::Status rebuilt = Rebuild(); !rebuilt.ok()) {
      return Error(Reason::kStorageFailed,
                   "the damaged store could not be written anew from memory: {}. Do not stop the "
                   "server before that has worked, or `linkrec backup` has saved its memory",
                   MessageOf(rebuilt));
    }
    // The purges that were due went with the old files, but memory still has to forget.
    LINKREC_RETURN_IF_ERROR(state_.shelf.ForgetAllDeleted());
  }
  absl::Status loaded = state_.shelf.LoadPostponed();
  if (state_.committer.failure().ok()) LINKREC_RETURN_IF_ERROR(PurgeDeleted());
  return loaded;
}

absl::Status StoreKeeper::Rebuild() {
  if (!std::exchange(logged_damage_, true))
    state_.log(Severity::kError, std::string(state_.committer.failure().message()));
  const auto held = state_.shelf.Hold();
  const absl::Status rebuilt = Attempt("a new copy of the store", [&] {
    return state_.committer.Rebuild([&](Store& empty) { return CopyFromMemory(empty); });
  });
  LINKREC_RETURN_IF_ERROR(rebuilt);
  logged_damage_ = false;
  state_.log(Severity::kInfo, "the store has been written anew from memory; check its disk");
  return absl::OkStatus();
}

absl::Status StoreKeeper::CopyFromMemory(Store& empty) const {
  const std::shared_ptr<const Catalog> catalog = state_.committer.Current();
  LINKREC_RETURN_IF_ERROR(empty.Commit({}, *catalog));
  for (const auto& [name, entry] : catalog->graphs) {
    std::vector<std::string> losses;
    LINKREC_RETURN_IF_ERROR(state_.shelf.CopyTo(empty, entry, losses));
    for (const std::string& loss : losses)
      state_.log(Severity::kError,
                 fmt::format("the copy of graph {} lacks a model; {}", name, loss));
  }
  return absl::OkStatus();
}

absl::StatusOr<BackupInfo> StoreKeeper::BackUp(const Backups& backups, uint32_t kept,
                                               const Progress& progress) {
  const auto from_memory = [&](Store& empty) {
    const auto held = state_.shelf.Hold();
    return CopyFromMemory(empty);
  };
  return backups.Create(state_.store, from_memory, kept, progress);
}

absl::Status StoreKeeper::PurgeDeleted() {
  const absl::Status status = Attempt("erasing it", [&]() -> absl::Status {
    const std::lock_guard one_at_a_time(purge_mutex_);
    LINKREC_ASSIGN_OR_RETURN(const auto due, state_.store.PurgesDue());
    absl::Status all;
    // The store can be a deletion ahead of what is visible. That one's own caller comes here next.
    for (const auto& [graph, revision] : due)
      all.Update(Purge(graph, std::min(revision, state_.committer.Current()->revision)));
    return all;
  });
  if (status.ok()) return absl::OkStatus();
  return Error(Reason::kStorageFailed,
               "what was deleted is no longer served, but is not erased from the disk yet, which "
               "the server keeps trying: {}",
               MessageOf(status));
}

absl::Status StoreKeeper::Purge(GraphKey graph, Revision revision) {
  absl::Status cleaned =
      Attempt("cleaning the models", [&] { return state_.shelf.ForgetDeleted(graph); });
  if (cleaned.ok()) {
    half_purged_.erase(graph);
    return state_.store.Purge(graph, revision);
  }
  // The ids are in the graph's own files, and need not wait for the models. The purge stays due.
  if (half_purged_[graph] < revision && state_.store.Purge(graph, 0).ok())
    half_purged_[graph] = revision;
  return cleaned;
}

}  // namespace linkrec

#include "core/engine/store_keeper.h"

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/ticker.h"

namespace linkrec {
namespace {

constexpr std::chrono::milliseconds kTickInterval(500);

}  // namespace

StoreKeeper::StoreKeeper(EngineParts state, std::chrono::milliseconds verify_interval)
    : state_(std::move(state)),
      verify_interval_(verify_interval),
      next_verify_(Clock::now() + verify_interval) {
  const auto faults = state_.shelf.LoadAll([] { return absl::OkStatus(); });
  for (const std::string& fault : *faults) state_.log(Severity::kError, fault);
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
  if (!pace_.IsTimeToTry() && !is_new_damage) return;

  absl::Status fault = Attempt("looking after the store", [&] { return Repair(); });
  pace_.NoteTry(fault.ok());
  if (fault.ok()) fault = state_.committer.failure();
  if (!pace_.IsNews(fault)) return;
  state_.log(fault.ok() ? Severity::kInfo : Severity::kError,
             fault.ok() ? "the store works again" : std::string(fault.message()));
}

absl::Status StoreKeeper::Repair() {
  if (!state_.store.damage().ok()) {
    if (const absl::Status rebuilt = Rebuild(); !rebuilt.ok()) {
      return Error(Reason::kStorageFailed,
                   "the damaged store could not be written anew from memory: {}. Do not stop the "
                   "server before that has worked, or `linkrec backup` has saved its memory",
                   MessageOf(rebuilt));
    }
  }
  return state_.shelf.LoadPostponed();
}

absl::Status StoreKeeper::Rebuild() {
  if (!std::exchange(logged_damage_, true))
    state_.log(Severity::kError, std::string(state_.committer.failure().message()));
  const MutexLock no_model_changes(state_.shelf.change_mutex());
  const absl::Status rebuilt = Attempt("a new copy of the store", [&] {
    return state_.committer.Rebuild([&](Store& empty) {
      state_.shelf.change_mutex().AssertHeld();
      return CopyFromMemory(empty);
    });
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
    const MutexLock no_model_changes(state_.shelf.change_mutex());
    return CopyFromMemory(empty);
  };
  return backups.Create(state_.store, from_memory, kept, progress);
}

}  // namespace linkrec

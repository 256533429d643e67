#include "core/engine/committer.h"

#include <chrono>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/engine/draft.h"

namespace linkrec {
namespace {

absl::Status Refusal(const absl::Status& cause) {
  if (absl::IsResourceExhausted(cause)) return cause;
  if (absl::IsDataLoss(cause)) {
    return Error(Reason::kStorageFailed,
                 "{}. The only whole copy is now in the server's memory, so do not stop it: it "
                 "writes the store anew from there, and then takes writes again",
                 MessageOf(cause));
  }
  return Error(
      Reason::kStorageFailed,
      "the store failed to sync a write, and refuses writes until the server is restarted: {}",
      MessageOf(cause));
}

}  // namespace

Committer::Committer(Store& store, Catalog loaded, Preparer prepare)
    : store_(store),
      prepare_(std::move(prepare)),
      current_(std::make_shared<const Catalog>(std::move(loaded))),
      failure_(store.NeedsRoom()) {}

std::shared_ptr<const Catalog> Committer::Current() const {
  const MutexLock lock(state_mutex_);
  return current_;
}

absl::Status Committer::failure() const {
  if (const absl::Status damage = store_.damage(); !damage.ok()) return Refusal(damage);
  const MutexLock lock(state_mutex_);
  return failure_;
}

void Committer::Publish(std::shared_ptr<const Catalog> catalog, absl::Status failure) {
  // After the swap the argument holds the old catalog, which is freed outside the lock.
  const MutexLock lock(state_mutex_);
  if (catalog != nullptr) current_.swap(catalog);
  failure_ = std::move(failure);
}

void Committer::Prepare(const Catalog& next) const {
  if (!prepare_) return;
  Attempt("preparing for readers", [&] {
    prepare_(next);
    return absl::OkStatus();
  }).IgnoreError();
}

void Committer::Observe(std::function<void(double)> observer) {
  const MutexLock lock(commit_mutex_);
  observer_ = std::move(observer);
}

absl::StatusOr<Committer::Results> Committer::Commit(std::vector<Command> commands,
                                                     const std::optional<LogMark>& mark) {
  const MutexLock lock(commit_mutex_);
  LINKREC_RETURN_IF_ERROR(failure());
  const auto start = std::chrono::steady_clock::now();
  const std::shared_ptr<const Catalog> base = Current();
  Results results;
  std::shared_ptr<Catalog> next;
  absl::Status stored;
  // The draft changes the index, so it is only put back if the draft becomes the current catalog.
  std::optional<ReceiptIndex> receipts = std::exchange(receipt_index_, std::nullopt);
  // Nothing is stored if this throws, because the store does not throw once it has begun to write.
  const auto store = [&] {
    if (!receipts) receipts.emplace(base->receipts);
    Draft draft(*base, *receipts);
    for (Command& command : commands) results.push_back(draft.Apply(std::move(command)));
    if (draft.catalog().revision == base->revision && !mark) return absl::OkStatus();
    next = std::make_shared<Catalog>(draft.catalog());
    if (mark) next->log = *mark;
    DerivePublicGraphs(*base, *next);
    stored = store_.Commit(*base, *next);
    return absl::OkStatus();
  };
  LINKREC_RETURN_IF_ERROR(
      Attempt("this write, and did not store it", store, OnNoMemory::kBorrowOrThrow));
  if (stored.ok()) receipt_index_ = std::move(receipts);
  if (next == nullptr) return results;

  const OnNoMemory waiting(OnNoMemory::kWait);
  if (!stored.ok()) return Fail(stored, std::move(next));
  Prepare(*next);
  Publish(std::move(next), absl::OkStatus());
  if (observer_)
    observer_(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return results;
}

absl::Status Committer::Install(std::string_view snapshot) {
  const MutexLock lock(commit_mutex_);
  LINKREC_RETURN_IF_ERROR(failure());
  receipt_index_.reset();
  absl::StatusOr<Catalog> installed = store_.Install(snapshot, *Current());
  const OnNoMemory waiting(OnNoMemory::kWait);
  if (const absl::Status& status = installed.status(); !status.ok())
    return HasReason(status, Reason::kLogMismatch) ? status : Fail(status, nullptr);
  Prepare(*installed);
  Publish(std::make_shared<const Catalog>(*std::move(installed)), absl::OkStatus());
  return absl::OkStatus();
}

absl::Status Committer::Rebuild(Store::Filler fill) {
  const MutexLock lock(commit_mutex_);
  LINKREC_RETURN_IF_ERROR(store_.Rebuild(fill));
  in_doubt_ = nullptr;
  Publish(nullptr, absl::OkStatus());
  return absl::OkStatus();
}

absl::Status Committer::Fail(const absl::Status& cause, std::shared_ptr<const Catalog> in_doubt) {
  // A write that was too large for the room or the memory left has changed nothing.
  if (absl::IsResourceExhausted(cause) && store_.NeedsRoom().ok()) return cause;
  in_doubt_ = std::move(in_doubt);
  Publish(nullptr, Refusal(cause));
  return failure();
}

void Committer::AwaitCommit() { const MutexLock lock(commit_mutex_); }

std::optional<WriteResult> Committer::FindReceipt(const RequestKey& key, Time now) {
  const MutexLock lock(commit_mutex_);
  const std::shared_ptr<const Catalog> catalog = Current();
  if (!receipt_index_) receipt_index_.emplace(catalog->receipts);
  return receipt_index_->Find(catalog->receipts, key, now);
}

void Committer::Recover() {
  if (store_.NeedsRoom().ok()) return;
  const MutexLock lock(commit_mutex_);
  const absl::StatusOr<Revision> stored = store_.Reopen();
  if (!stored.ok()) return Publish(nullptr, Refusal(stored.status()));
  const std::shared_ptr<const Catalog> doubted = std::exchange(in_doubt_, nullptr);
  receipt_index_.reset();
  if (*stored == Current()->revision) return Publish(nullptr, absl::OkStatus());
  if (doubted != nullptr && *stored == doubted->revision) return Publish(doubted, absl::OkStatus());
  Publish(
      nullptr,
      Refusal(absl::UnavailableError(fmt::format("it turned out to be at revision {}", *stored))));
}

}  // namespace linkrec

#include "core/engine/writer.h"

#include <utility>

#include "core/base/error.h"
#include "core/engine/draft.h"

namespace linkrec {

namespace {

// Much of a commit's cost is the same for one write or many. So while writes come together, the
// writer pauses as long as each pause brings more. One or two writers never wait.
constexpr auto kPause = std::chrono::microseconds(250);
constexpr size_t kMostPauses = 8;

}  // namespace

Writer::Writer(Store& store, Catalog loaded)
    : store_(store),
      current_(std::make_shared<const Catalog>(std::move(loaded))),
      thread_([this] { Loop(); }) {}

Writer::~Writer() {
  {
    const std::lock_guard lock(queue_mutex_);
    stopping_ = true;
  }
  queue_changed_.notify_one();
  thread_.join();
}

absl::StatusOr<WriteResult> Writer::Write(Command command) {
  Waiting waiting{std::move(command)};
  auto answer = waiting.answer.get_future();
  {
    const std::lock_guard lock(queue_mutex_);
    queue_.push_back(std::move(waiting));
  }
  queue_changed_.notify_one();
  return answer.get();
}

std::shared_ptr<const Catalog> Writer::Current() const {
  const std::lock_guard lock(current_mutex_);
  return current_;
}

void Writer::Loop() {
  for (bool busy = false; true;) {
    std::vector<Waiting> group;
    {
      std::unique_lock lock(queue_mutex_);
      queue_changed_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      for (size_t seen = 0, pauses = 0; busy && queue_.size() > seen && pauses < kMostPauses;
           ++pauses) {
        seen = queue_.size();
        lock.unlock();
        std::this_thread::sleep_for(kPause);
        lock.lock();
      }
      group.swap(queue_);
    }
    busy = group.size() > 2;
    Commit(group);
  }
}

void Writer::Commit(std::vector<Waiting>& group) {
  // Held to the end, so that the old catalog is freed after the answers and outside the lock.
  const std::shared_ptr<const Catalog> base = Current();
  Draft draft(*base);
  std::vector<absl::StatusOr<WriteResult>> results;
  if (failure_.ok()) {
    for (Waiting& waiting : group) results.push_back(draft.Apply(std::move(waiting.command)));
  }
  if (draft.catalog().revision != base->revision) {
    if (const absl::Status status = store_.Commit(*base, draft.catalog()); status.ok()) {
      auto next = std::make_shared<const Catalog>(draft.catalog());
      const std::lock_guard lock(current_mutex_);
      current_ = std::move(next);
    } else {
      failure_ = Error(Reason::kStorageFailed,
                       "the store failed to sync a write, and refuses writes until the server is "
                       "restarted: {}",
                       MessageOf(status));
    }
  }
  for (size_t i = 0; i < group.size(); ++i) {
    group[i].answer.set_value(failure_.ok() ? std::move(results[i]) : failure_);
  }
}

}  // namespace linkrec

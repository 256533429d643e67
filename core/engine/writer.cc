#include "core/engine/writer.h"

#include <utility>

namespace linkrec {

namespace {

// Much of a commit's cost is the same for one write or many. So while writes come together, the
// writer pauses as long as each pause brings more. One or two writers never wait.
constexpr auto kPause = std::chrono::microseconds(250);
constexpr size_t kMostPauses = 8;

}  // namespace

Writer::Writer(Committer& committer) : committer_(committer), thread_([this] { Loop(); }) {}

Writer::~Writer() {
  {
    const MutexLock lock(queue_mutex_);
    stopping_ = true;
  }
  queue_changed_.Signal();
  thread_.join();
}

absl::StatusOr<WriteResult> Writer::Write(Command command) {
  Waiting waiting{std::move(command)};
  auto answer = waiting.answer.get_future();
  {
    const MutexLock lock(queue_mutex_);
    queue_.push_back(std::move(waiting));
  }
  queue_changed_.Signal();
  return answer.get();
}

void Writer::Loop() {
  for (bool busy = false; true;) {
    std::vector<Waiting> group;
    {
      MutexLock lock(queue_mutex_);
      while (!stopping_ && queue_.empty()) queue_changed_.Wait(queue_mutex_);
      if (queue_.empty()) return;
      for (size_t seen = 0, pauses = 0; busy && queue_.size() > seen && pauses < kMostPauses;
           ++pauses) {
        seen = queue_.size();
        lock.Unlock();
        std::this_thread::sleep_for(kPause);
        lock.Lock();
      }
      group.swap(queue_);
    }
    busy = group.size() > 2;
    Commit(group);
  }
}

void Writer::Commit(std::vector<Waiting>& group) {
  // This is held to the end, so that the old catalog is freed after the answers.
  const std::shared_ptr<const Catalog> base = committer_.Current();
  std::vector<Command> commands;
  commands.reserve(group.size());
  for (Waiting& waiting : group) commands.push_back(std::move(waiting.command));
  absl::StatusOr<Committer::Results> results = committer_.Commit(std::move(commands));
  for (size_t i = 0; i < group.size(); ++i) {
    group[i].answer.set_value(results.ok() ? std::move((*results)[i]) : results.status());
  }
}

}  // namespace linkrec

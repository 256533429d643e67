#include "core/engine/writer.h"

#include <optional>
#include <utility>

#include "core/base/priority.h"

namespace linkrec {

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
  while (true) {
    std::vector<Waiting> group;
    {
      const MutexLock lock(queue_mutex_);
      while (!stopping_ && queue_.empty()) queue_changed_.Wait(queue_mutex_);
      if (queue_.empty()) return;
      group.swap(queue_);
    }
    // A lone write mostly waits for the disk, but writes that come in crowds need the cores.
    std::optional<SingleCall> crowd;
    if (group.size() > 2) crowd.emplace();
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

#include "core/models/job_queue.h"

#include <algorithm>
#include <chrono>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/priority.h"

namespace linkrec {
namespace {

constexpr int kMostWaiting = 32;
constexpr size_t kMostRemembered = 100;
constexpr auto kWatchInterval = std::chrono::milliseconds(250);

constexpr auto kIsWaiting = [](const auto& entry) {
  return entry->job.state() == v1::JOB_STATE_WAITING;
};

}  // namespace

JobQueue::JobQueue(std::function<void(const v1::Job&)> on_end)
    : on_end_(std::move(on_end)), thread_([this] { Loop(); }) {}

JobQueue::~JobQueue() {
  Stop();
  thread_.join();
}

absl::StatusOr<uint64_t> JobQueue::Submit(const std::string& graph, v1::JobKind kind, Work work) {
  const MutexLock lock(mutex_);
  if (stopping_) return absl::CancelledError("the server is stopping");
  if (std::ranges::count_if(entries_, kIsWaiting) >= kMostWaiting) {
    return Error(Reason::kTooManyJobs, "{} jobs are waiting already", kMostWaiting);
  }
  if (entries_.size() == kMostRemembered) {
    entries_.erase(std::ranges::find_if(entries_, &Entry::finished));
  }
  Entry& entry = *entries_.emplace_back(std::make_shared<Entry>());
  entry.job.set_id(++last_id_);
  entry.job.set_graph(graph);
  entry.job.set_kind(kind);
  entry.job.set_state(v1::JOB_STATE_WAITING);
  entry.work = std::move(work);
  changed_.SignalAll();
  return last_id_;
}

absl::StatusOr<std::shared_ptr<JobQueue::Entry>> JobQueue::Find(uint64_t id) const {
  for (const auto& entry : entries_) {
    if (entry->job.id() == id) return entry;
  }
  return Error(Reason::kJobNotFound, "id: the server knows no job {}", id);
}

absl::Status JobQueue::Watch(uint64_t id, Selector show) const {
  MutexLock lock(mutex_);
  LINKREC_ASSIGN_OR_RETURN(const std::shared_ptr<const Entry> entry, Find(id));
  while (true) {
    const Entry now = {entry->job, nullptr, entry->status};
    lock.Unlock();
    const bool watching = show(now.job);
    if (now.finished()) return now.status;
    if (!watching) return absl::CancelledError();
    lock.Lock();
    const auto deadline = CondVar::Clock::now() + kWatchInterval;
    while (!entry->finished() && changed_.WaitUntil(mutex_, deadline)) {
    }
  }
}

absl::Status JobQueue::Cancel(uint64_t id) {
  CancelIf([&](const v1::Job& job) { return job.id() == id; });
  const MutexLock lock(mutex_);
  return Find(id).status();
}

void JobQueue::CancelIf(Selector chosen) {
  const MutexLock lock(mutex_);
  for (const auto& entry : entries_) {
    if (!chosen(entry->job)) continue;
    entry->cancelled = true;
    if (kIsWaiting(entry)) Finish(*entry, absl::CancelledError());
  }
}

bool JobQueue::AnyUnfinished(Selector chosen) const {
  const MutexLock lock(mutex_);
  return std::ranges::any_of(
      entries_, [&](const auto& entry) { return !entry->finished() && chosen(entry->job); });
}

std::vector<v1::Job> JobQueue::List() const {
  const MutexLock lock(mutex_);
  std::vector<v1::Job> jobs;
  jobs.reserve(entries_.size());
  for (const auto& entry : entries_) jobs.emplace_back(entry->job).clear_evaluation();
  return jobs;
}

void JobQueue::Stop() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  CancelIf([](const v1::Job&) { return true; });
  changed_.SignalAll();
}

void JobQueue::Finish(Entry& entry, absl::Status status) {
  if (status.ok()) {
    entry.job.set_state(v1::JOB_STATE_SUCCEEDED);
    entry.job.set_done(1);
  } else if (absl::IsCancelled(status)) {
    entry.job.set_state(v1::JOB_STATE_CANCELLED);
    status = absl::CancelledError(fmt::format("job {} was cancelled{}", entry.job.id(),
                                              stopping_ ? ", as the server is stopping" : ""));
  } else {
    entry.job.set_state(v1::JOB_STATE_FAILED);
    entry.job.set_error(std::string(status.message()));
  }
  entry.status = std::move(status);
  entry.work = nullptr;
  changed_.SignalAll();
}

void JobQueue::Loop() {
  LowerThreadPriority();
  MutexLock lock(mutex_);
  while (true) {
    while (!stopping_ && std::ranges::none_of(entries_, kIsWaiting)) changed_.Wait(mutex_);
    if (stopping_) return;
    const std::shared_ptr<Entry> entry = *std::ranges::find_if(entries_, kIsWaiting);
    entry->job.set_state(v1::JOB_STATE_RUNNING);
    lock.Unlock();

    const Progress progress([&](const std::string& stage, double done) {
      const MutexLock reporting(mutex_);
      if (!stage.empty()) entry->job.set_stage(stage);
      entry->job.set_done(std::max(done, entry->job.done()));
      return !entry->cancelled;
    });
    v1::Job results;
    absl::Status status = Attempt("this job", [&] { return entry->work(progress, results); });

    lock.Lock();
    entry->job.clear_stage();
    entry->job.MergeFrom(results);
    Finish(*entry, std::move(status));
    const v1::Job ended = entry->job;
    lock.Unlock();
    on_end_(ended);
    lock.Lock();
  }
}

}  // namespace linkrec

#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/mutex.h"
#include "core/base/progress.h"
#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// Runs long work in the background: one job at a time, in order, at low priority. Thread-safe.
class JobQueue {
 public:
  // Puts its results into the job's message, and fails as cancelled once `progress` does.
  using Work = std::function<absl::Status(const Progress& progress, v1::Job& results)>;
  using Selector = absl::FunctionRef<bool(const v1::Job&)>;

  // `on_end` gets each job that ran, in its final state.
  explicit JobQueue(std::function<void(const v1::Job&)> on_end);
  ~JobQueue();

  // Returns the job's id.
  absl::StatusOr<uint64_t> Submit(const std::string& graph, v1::JobKind kind, Work work);

  // Shows the job now, a few times a second, and in its final state, and returns its status. Stops
  // watching, as cancelled, when `show` returns false.
  absl::Status Watch(uint64_t id, Selector show) const;

  absl::Status Cancel(uint64_t id);
  void CancelIf(Selector chosen);

  // Whether a chosen job is waiting or running.
  bool AnyUnfinished(Selector chosen) const;

  // Returns the jobs that the queue remembers, without their evaluations.
  std::vector<v1::Job> List() const;

  // Cancels all jobs, now and from now on.
  void Stop();

 private:
  struct Entry {
    bool finished() const {
      return job.state() != v1::JOB_STATE_WAITING && job.state() != v1::JOB_STATE_RUNNING;
    }

    v1::Job job;
    Work work;
    absl::Status status;
    bool cancelled = false;
  };

  void Loop();
  absl::StatusOr<std::shared_ptr<Entry>> Find(uint64_t id) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Finish(Entry& entry, absl::Status status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::function<void(const v1::Job&)> on_end_;

  // This also guards the fields of each entry. It is not held while a job runs.
  mutable Mutex mutex_;
  mutable CondVar changed_;
  std::deque<std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);  // in the order of their ids
  uint64_t last_id_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::thread thread_;
};

}  // namespace linkrec

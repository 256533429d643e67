#pragma once

#include "absl/status/status.h"
#include "client/cli/output/progress_bar.h"
#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// Consumes a job's stream: shows its progress, and keeps its latest state.
class JobWatcher {
 public:
  auto Consumer() {
    return [this](const auto& message) {
      job_ = message.job();
      const bool waiting = job_.state() == v1::JOB_STATE_WAITING;
      bar_.Show(waiting ? "waiting for an earlier job" : job_.stage(), job_.done());
      if (!waiting && job_.state() != v1::JOB_STATE_RUNNING) bar_.Clear();
      return absl::OkStatus();
    };
  }

  const v1::Job& job() const { return job_; }

 private:
  ProgressBar bar_;
  v1::Job job_;
};

}  // namespace linkrec

#pragma once

#include <future>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/mutex.h"
#include "core/engine/command.h"
#include "core/engine/committer.h"

namespace linkrec {

// The one thread that changes a single server's store. It commits all commands that are waiting as
// one group, and then answers them.
//
// Thread-safe. The committer must outlive the writer, and no Write may be under way at destruction.
class Writer {
 public:
  explicit Writer(Committer& committer);
  ~Writer();

  // Returns once the command is durable and visible.
  absl::StatusOr<WriteResult> Write(Command command);

 private:
  struct Waiting {
    Command command;
    std::promise<absl::StatusOr<WriteResult>> answer;
  };

  void Loop();
  void Commit(std::vector<Waiting>& group);

  Committer& committer_;
  Mutex queue_mutex_;
  CondVar queue_changed_;
  std::vector<Waiting> queue_ ABSL_GUARDED_BY(queue_mutex_);
  bool stopping_ ABSL_GUARDED_BY(queue_mutex_) = false;
  std::thread thread_;
};

}  // namespace linkrec

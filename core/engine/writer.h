#pragma once

#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "core/engine/command.h"
#include "core/graph/catalog.h"
#include "core/storage/store.h"

namespace linkrec {

// The one thread that changes a store. It takes all commands that are waiting, applies them to a
// draft, syncs the difference in one commit, shows the draft to readers, and only then answers. So
// nobody ever sees a write that a crash could take back.
//
// Thread-safe. The store must outlive the writer, and no Write may be under way at destruction.
class Writer {
 public:
  // `loaded` is what the store holds.
  Writer(Store& store, Catalog loaded);
  ~Writer();

  // Returns once the command is durable and visible. After one failed commit, all writes fail.
  absl::StatusOr<WriteResult> Write(Command command);

  // The latest durable catalog. Never waits for a write.
  std::shared_ptr<const Catalog> Current() const;

 private:
  struct Waiting {
    Command command;
    std::promise<absl::StatusOr<WriteResult>> answer;
  };

  void Loop();
  void Commit(std::vector<Waiting>& group);

  Store& store_;
  absl::Status failure_;  // the thread's own

  mutable std::mutex current_mutex_;
  std::shared_ptr<const Catalog> current_;

  std::mutex queue_mutex_;
  std::condition_variable queue_changed_;
  std::vector<Waiting> queue_;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace linkrec

#pragma once

#include <sys/types.h>

#include <deque>
#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "core/base/mutex.h"

namespace linkrec {

// A queue of byte strings from one thread to another, whose writer need not wait for its reader.
// What does not fit into memory goes to a file without a name. Only if that cannot be made or
// written does the writer wait.
class Spool {
 public:
  // The memory holds that many bytes, or else one item. The file is made in `folder`.
  Spool(size_t most_in_memory, std::filesystem::path folder)
      : most_in_memory_(most_in_memory), folder_(std::move(folder)) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  // Returns false, and drops the item, once the spool is closed.
  bool Push(std::string item) ABSL_LOCKS_EXCLUDED(mutex_);

  // Waits for the oldest item. Returns nothing once the spool is closed and empty.
  absl::StatusOr<std::optional<std::string>> Pop() ABSL_LOCKS_EXCLUDED(mutex_);

  // Either thread may call this. The items that are there can still be taken.
  void Close() ABSL_LOCKS_EXCLUDED(mutex_);

  // Returns why the file could not be used, if the writer has ever had to wait.
  absl::Status file_failure() const ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  bool FitsInMemory(const std::string& item) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status AppendToFile(const std::string& item) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<std::string> TakeFromFile() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status FileError(std::string_view action) const;

  const size_t most_in_memory_;
  const std::filesystem::path folder_;
  mutable Mutex mutex_;
  CondVar changed_;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  // All items in memory are older than those in the file.
  std::deque<std::string> in_memory_ ABSL_GUARDED_BY(mutex_);
  size_t memory_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  // The file has items of these sizes, one after another, from file_begin_ to file_end_.
  std::deque<size_t> file_sizes_ ABSL_GUARDED_BY(mutex_);
  off_t file_begin_ ABSL_GUARDED_BY(mutex_) = 0;
  off_t file_end_ ABSL_GUARDED_BY(mutex_) = 0;
  int file_ ABSL_GUARDED_BY(mutex_) = -1;
  absl::Status file_failure_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace linkrec

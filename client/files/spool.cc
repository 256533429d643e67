#include "client/files/spool.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// Calls pread or pwrite until all bytes have been moved. Returns false, with errno set, if it
// fails.
bool MoveAll(auto move, int file, auto* bytes, size_t size, off_t offset) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(file, bytes + done, size - done, offset + done);
    if (moved == 0) errno = EIO;
    if (moved <= 0 && errno != EINTR) return false;
    if (moved > 0) done += moved;
  }
  return true;
}

}  // namespace

Spool::~Spool() {
  if (file_ >= 0) close(file_);
}

bool Spool::Push(std::string item) {
  const MutexLock lock(mutex_);
  if (!closed_ && !FitsInMemory(item) && file_failure_.ok()) {
    file_failure_ = AppendToFile(item);
    changed_.SignalAll();
    if (file_failure_.ok()) return true;
  }
  while (!closed_ && !FitsInMemory(item)) changed_.Wait(mutex_);
  if (closed_) return false;
  memory_bytes_ += item.size();
  in_memory_.push_back(std::move(item));
  changed_.SignalAll();
  return true;
}

absl::StatusOr<std::optional<std::string>> Spool::Pop() {
  const MutexLock lock(mutex_);
  while (!closed_ && in_memory_.empty() && file_sizes_.empty()) changed_.Wait(mutex_);
  changed_.SignalAll();
  std::optional<std::string> item;
  if (!in_memory_.empty()) {
    memory_bytes_ -= in_memory_.front().size();
    item = std::move(in_memory_.front());
    in_memory_.pop_front();
  } else if (!file_sizes_.empty()) {
    LINKREC_ASSIGN_OR_RETURN(item, TakeFromFile());
  }
  return item;
}

void Spool::Close() {
  const MutexLock lock(mutex_);
  closed_ = true;
  changed_.SignalAll();
}

absl::Status Spool::file_failure() const {
  const MutexLock lock(mutex_);
  return file_failure_;
}

bool Spool::FitsInMemory(const std::string& item) const {
  return file_sizes_.empty() &&
         (in_memory_.empty() || memory_bytes_ + item.size() <= most_in_memory_);
}

absl::Status Spool::AppendToFile(const std::string& item) {
  if (file_ < 0) {
    std::string path = folder_ / "linkrec-XXXXXX";
    file_ = mkstemp(path.data());
    if (file_ < 0) return FileError("make");
    unlink(path.c_str());
  }
  if (!MoveAll(pwrite, file_, item.data(), item.size(), file_end_)) return FileError("write");
  file_end_ += item.size();
  file_sizes_.push_back(item.size());
  return absl::OkStatus();
}

absl::StatusOr<std::string> Spool::TakeFromFile() {
  std::string item(file_sizes_.front(), 0);
  if (!MoveAll(pread, file_, item.data(), item.size(), file_begin_)) return FileError("read");
  file_begin_ += item.size();
  file_sizes_.pop_front();
  if (file_sizes_.empty() && ftruncate(file_, 0) == 0) file_begin_ = file_end_ = 0;
  return item;
}

absl::Status Spool::FileError(std::string_view action) const {
  const std::string cause = std::generic_category().message(errno);
  return absl::UnavailableError(fmt::format("cannot {} a temporary file in {}: {}", action,
                                            Printable(folder_.string()), cause));
}

}  // namespace linkrec

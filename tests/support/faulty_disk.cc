#include "tests/support/faulty_disk.h"

#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "rocksdb/env.h"
#include "rocksdb/file_system.h"

namespace linkrec {

struct FaultyDisk::State {
  std::mutex mutex;
  std::condition_variable changed;
  int64_t syncs_left = kPlenty;
  bool as_full = false;
  uint64_t room = kPlenty;
  bool hold = false;
  int held = 0;
  int log_syncs = 0;
  std::map<std::string, uint64_t> synced_sizes;
  std::string unreadable_part;
  int64_t read_failures_left = 0;
  int read_error = 0;
  int64_t renames_left = kPlenty;

  rocksdb::IOStatus TryRead(const std::string& path) {
    const std::lock_guard lock(mutex);
    if (read_failures_left == 0 || path.find(unreadable_part) == std::string::npos) return {};
    --read_failures_left;
    return rocksdb::IOStatus::IOError(path, std::generic_category().message(read_error));
  }
};

namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class FaultyFile : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  FaultyFile(std::unique_ptr<FSWritableFile> file, std::string path, FaultyDisk::State& state)
      : FSWritableFileOwnerWrapper(std::move(file)), path_(std::move(path)), state_(state) {}

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  IODebugContext* debug) override {
    const std::lock_guard lock(state_.mutex);
    const size_t size = std::min(data.size(), state_.room);
    state_.room -= size;
    const IOStatus status = target()->Append({data.data(), size}, options, debug);
    return size == data.size() ? status : IOStatus::NoSpace("injected");
  }

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*checksum*/,
                  IODebugContext* debug) override {
    return Append(data, options, debug);
  }

  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
    return Sync(options, debug);
  }

  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    std::unique_lock lock(state_.mutex);
    ++state_.held;
    state_.changed.notify_all();
    state_.changed.wait(lock, [&] { return !state_.hold; });
    --state_.held;
    if (state_.syncs_left-- <= 0) {
      return state_.as_full ? IOStatus::NoSpace("injected")
                            : IOStatus::IOError("injected sync failure");
    }
    if (path_.ends_with(".log")) ++state_.log_syncs;
    state_.synced_sizes[path_] = target()->GetFileSize(options, debug);
    return target()->Sync(options, debug);
  }

 private:
  std::string path_;
  FaultyDisk::State& state_;
};

class FaultyReader : public rocksdb::FSRandomAccessFileOwnerWrapper {
 public:
  FaultyReader(std::unique_ptr<FSRandomAccessFile> file, std::string path, FaultyDisk::State& state)
      : FSRandomAccessFileOwnerWrapper(std::move(file)), path_(std::move(path)), state_(state) {}

  IOStatus Read(uint64_t offset, size_t size, const IOOptions& options, rocksdb::Slice* result,
                char* scratch, IODebugContext* debug) const override {
    const IOStatus status = state_.TryRead(path_);
    return status.ok() ? target()->Read(offset, size, options, result, scratch, debug) : status;
  }

 private:
  std::string path_;
  FaultyDisk::State& state_;
};

class FaultyFileSystem : public rocksdb::FileSystemWrapper {
 public:
  explicit FaultyFileSystem(std::shared_ptr<FaultyDisk::State> state)
      : FileSystemWrapper(Default()), state_(std::move(state)) {}

  const char* Name() const override { return "FaultyFileSystem"; }

  IOStatus GetFreeSpace(const std::string& /*path*/, const IOOptions& /*options*/, uint64_t* bytes,
                        IODebugContext* /*debug*/) override {
    const std::lock_guard lock(state_->mutex);
    *bytes = state_->room;
    return IOStatus::OK();
  }

  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    IOStatus status = target()->NewRandomAccessFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<FaultyReader>(std::move(*file), path, *state_);
    return status;
  }

  IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* file,
                             IODebugContext* debug) override {
    const IOStatus status = state_->TryRead(path);
    return status.ok() ? target()->NewSequentialFile(path, options, file, debug) : status;
  }

  IOStatus GetChildren(const std::string& path, const IOOptions& options,
                       std::vector<std::string>* children, IODebugContext* debug) override {
    const IOStatus status = state_->TryRead(path);
    return status.ok() ? target()->GetChildren(path, options, children, debug) : status;
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    const std::lock_guard lock(state_->mutex);
    if (state_->renames_left-- <= 0) return IOStatus::IOError("injected rename failure");
    // The files of a folder keep their synced sizes, and those that it replaces are gone.
    std::map<std::string, uint64_t> sizes;
    for (const auto& [path, size] : state_->synced_sizes) {
      if (path.starts_with(from + "/")) sizes[to + path.substr(from.size())] = size;
      if (!path.starts_with(from + "/") && !path.starts_with(to + "/")) sizes[path] = size;
    }
    state_->synced_sizes = std::move(sizes);
    return target()->RenameFile(from, to, options, debug);
  }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok()) {
      *file = std::make_unique<FaultyFile>(std::move(*file), path, *state_);
      const std::lock_guard lock(state_->mutex);
      state_->synced_sizes[path] = 0;
    }
    return status;
  }

 private:
  std::shared_ptr<FaultyDisk::State> state_;
};

}  // namespace

FaultyDisk::FaultyDisk()
    : state_(std::make_shared<State>()),
      env_(rocksdb::NewCompositeEnv(std::make_shared<FaultyFileSystem>(state_))) {}

FaultyDisk::~FaultyDisk() = default;

void FaultyDisk::FailSyncs(bool fail, bool as_full) {
  const std::lock_guard lock(state_->mutex);
  state_->syncs_left = fail ? 0 : kPlenty;
  state_->as_full = as_full;
}

void FaultyDisk::FailSyncsAfter(int count) {
  const std::lock_guard lock(state_->mutex);
  state_->syncs_left = count;
}

void FaultyDisk::FailReads(std::string part, int64_t count, int error) {
  const std::lock_guard lock(state_->mutex);
  state_->unreadable_part = std::move(part);
  state_->read_failures_left = count;
  state_->read_error = error;
}

int64_t FaultyDisk::read_failures_left() const {
  const std::lock_guard lock(state_->mutex);
  return state_->read_failures_left;
}

void FaultyDisk::FailRenamesAfter(int64_t count) {
  const std::lock_guard lock(state_->mutex);
  state_->renames_left = count;
}

void FaultyDisk::SetRoom(uint64_t bytes) {
  const std::lock_guard lock(state_->mutex);
  state_->room = bytes;
}

void FaultyDisk::HoldSyncs(bool hold) {
  const std::lock_guard lock(state_->mutex);
  state_->hold = hold;
  state_->changed.notify_all();
}

void FaultyDisk::WaitForHeldSync() {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [&] { return state_->held > 0; });
}

int FaultyDisk::log_syncs() const {
  const std::lock_guard lock(state_->mutex);
  return state_->log_syncs;
}

void FaultyDisk::DropUnsynced() {
  const std::lock_guard lock(state_->mutex);
  for (const auto& [path, size] : std::exchange(state_->synced_sizes, {})) {
    if (std::filesystem::exists(path)) std::filesystem::resize_file(path, size);
  }
}

}  // namespace linkrec

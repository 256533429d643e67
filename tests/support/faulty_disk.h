#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace rocksdb {
class Env;
}

namespace linkrec {

// The real file system as RocksDB sees it, with faults on demand. Thread-safe.
class FaultyDisk {
 public:
  FaultyDisk();
  ~FaultyDisk();

  rocksdb::Env* env() const { return env_.get(); }

  // Whether syncs fail from now on.
  void FailSyncs(bool fail, bool as_full = false);
  void FailSyncsAfter(int count);

  // Makes the next `count` reads, of files or folders whose path has `part`, fail with that errno.
  void FailReads(std::string part, int64_t count, int error);
  int64_t read_failures_left() const;
  // Makes renames fail after that many more.
  void FailRenamesAfter(int64_t count);

  // How many more bytes can be written. A write that does not fit leaves its beginning.
  static constexpr uint64_t kPlenty = uint64_t{1} << 50;
  void SetRoom(uint64_t bytes);
  // Whether syncs wait from now on, until this is called with false.
  void HoldSyncs(bool hold);
  void WaitForHeldSync();
  int log_syncs() const;

  // Cuts every file back to what was synced, as a power cut would. Close the database first, with
  // syncs failing so that closing saves nothing.
  void DropUnsynced();

  struct State;

 private:
  std::shared_ptr<State> state_;
  std::unique_ptr<rocksdb::Env> env_;
};

}  // namespace linkrec

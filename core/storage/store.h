#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "core/graph/catalog.h"

namespace rocksdb {
class DB;
class Env;
}  // namespace rocksdb

namespace linkrec {

// The durable copy of a Catalog. One process at a time can have a store open, and one thread at a
// time may commit to it.
class Store {
 public:
  // Creates the store if `folder` is missing or empty. `env`, if given, replaces the file system
  // and must outlive the store.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& folder,
                                                     rocksdb::Env* env = nullptr);
  ~Store();

  // Reads everything. Fails rather than return part of a damaged store.
  absl::StatusOr<Catalog> Load() const;

  // Makes the store, which holds `before`, hold `after`: atomically, and synced by the time it
  // returns. Writes only what the two do not share. After a failure it may hold either.
  absl::Status Commit(const Catalog& before, const Catalog& after);

 private:
  explicit Store(rocksdb::DB* db);

  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace linkrec

#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/graph/catalog.h"
#include "core/storage/revision_mark.h"

namespace rocksdb {
class DB;
class Env;
}  // namespace rocksdb

namespace linkrec {

// Replaces a graph's model index, and with it maybe adds one model and drops others. The store
// does not look into the bytes.
struct ModelChange {
  std::string_view index;
  uint64_t version = 0;
  std::string_view body;          // empty if no model is added
  std::vector<uint64_t> dropped;  // before the adding, so a version can be replaced
};

// The durable copy of a Catalog, and each graph's models. One process at a time can have a store
// open. One thread at a time may call Commit; the rest is thread-safe.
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

  // The graphs that were deleted, or lost nodes, since their last Purge, each with the revision at
  // which that last happened. Durable, so that a crash does not leave a purge undone.
  absl::StatusOr<std::map<GraphKey, Revision>> PurgesDue() const;

  // Rewrites the files that hold a graph's records, so that what was deleted up to `revision`
  // leaves the disk. Slow.
  absl::Status Purge(GraphKey graph, Revision revision);

  // Both are atomic and synced. Deleting a graph drops its models too.
  absl::Status ChangeModels(GraphKey graph, const ModelChange& change);
  absl::Status DropModels(GraphKey graph);

  // Both give an empty string if there is none.
  absl::StatusOr<std::string> ReadModelIndex(GraphKey graph) const;
  absl::StatusOr<std::string> ReadModel(GraphKey graph, uint64_t version) const;

 private:
  Store(rocksdb::DB* db, const std::filesystem::path& folder);

  std::unique_ptr<rocksdb::DB> db_;
  RevisionMark mark_;
  std::mutex purge_marks_mutex_;
};

}  // namespace linkrec

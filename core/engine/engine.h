#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/command.h"
#include "core/engine/model_keeper.h"
#include "core/engine/view.h"
#include "core/engine/writer.h"
#include "core/storage/store.h"

namespace linkrec {

struct EngineOptions {
  std::filesystem::path data;
  rocksdb::Env* env = nullptr;  // replaces the file system if set
  KeeperOptions models;
};

// An open store with its graphs in memory. Thread-safe. Arguments are taken to be valid: checking
// ids and sizes is the caller's job.
class Engine {
 public:
  static absl::StatusOr<std::unique_ptr<Engine>> Open(const EngineOptions& options);

  // Returns once the command is durable and visible to every later Pin, and a deletion also once
  // it has left the disk.
  absl::StatusOr<WriteResult> Write(Command command);

  // The latest revision of a graph. Fails if there is no such graph, or if the store has not
  // reached `min_revision`.
  absl::StatusOr<View> Pin(std::string_view graph, Revision min_revision = 0) const;

  std::shared_ptr<const Catalog> catalog() const { return writer_.Current(); }

  ModelKeeper& keeper() { return keeper_; }

 private:
  Engine(std::unique_ptr<Store> store, Catalog loaded, const KeeperOptions& options)
      : store_(std::move(store)),
        writer_(*store_, std::move(loaded)),
        keeper_(*store_, writer_, options) {}

  absl::Status PurgeDeleted();

  std::mutex purge_mutex_;
  std::unique_ptr<Store> store_;
  Writer writer_;
  ModelKeeper keeper_;
};

}  // namespace linkrec

#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/engine/command.h"
#include "core/engine/discount_keeper.h"
#include "core/engine/eraser.h"
#include "core/engine/store_keeper.h"
#include "core/models/model_keeper.h"
#include "core/recommend/view.h"
#include "core/storage/store.h"

namespace linkrec {

struct EngineOptions {
  std::filesystem::path data;
  rocksdb::Env* env = nullptr;  // replaces the file system if set
  KeeperOptions models;
  // How often all of the store's files are read, to find damage while memory has a good copy.
  std::chrono::milliseconds verify_interval = std::chrono::hours(1);
  // A deleted node leaves the files within this time, and so does a dismissal that has ended.
  int erase_within_seconds = 3600;
  // This is set for a replica.
  std::function<std::unique_ptr<Sequencer>(const EngineParts&)> make_sequencer;
};

// An open store with its graphs in memory. Thread-safe. Arguments are taken to be valid: checking
// ids and sizes is the caller's job.
class Engine {
 public:
  static absl::StatusOr<std::unique_ptr<Engine>> Open(const EngineOptions& options);

  // Makes a replica's store, which no server is using, that of a single server.
  static absl::Status LeaveLog(const std::filesystem::path& data);

  // Returns once the command is durable and visible to every later Pin. A deleted graph has then
  // also left the disk, but deleted nodes do so later. A command without a time gets the present
  // one.
  //
  // A `retry_key` that is not empty identifies the request. Another command with that key, within
  // kRetrySeconds, changes nothing and gets the same result.
  absl::StatusOr<WriteResult> Write(Command command, std::string_view retry_key = {});

  // Returns once the nodes that have been deleted from the graph have left this server's files.
  absl::Status EraseNow(std::string_view graph);
  PendingErasures pending_erasures() const { return store_->pending_erasures(); }

  // Erases what is pending, so that the backup does not keep it, and then backs up the store.
  absl::StatusOr<BackupInfo> BackUp(const Backups& backups, uint32_t kept,
                                    const Progress& progress);

  // Returns the latest revision of a graph. Fails if there is no such graph, or if the store has
  // not reached `min_revision`.
  absl::StatusOr<View> Pin(std::string_view graph, Revision min_revision = 0) const;

  // Returns the view with that stored model as its only one; see ModelShelf::Named.
  absl::StatusOr<View> WithModel(View view, uint64_t version) const;

  // Returns the key that signs the tokens of a graph's lists. A graph that has none yet, as after
  // an upgrade, gets this same one with its next write through this server.
  const std::string& ListKeyOf(const Feedback& feedback) const {
    return feedback.list_key.empty() ? fresh_list_key_ : feedback.list_key;
  }

  std::shared_ptr<const Catalog> catalog() const { return committer_.Current(); }

  // Whether the write of that revision created the graph.
  bool WasCreatedAt(const std::string& graph, Revision revision) const {
    return SameGraph(*catalog(), graph, revision) != nullptr;
  }

  // Returns why all writes are refused, if they are.
  absl::Status WriteFailure() const;
  void ObserveCommits(std::function<void(double)> observer) {
    committer_.Observe(std::move(observer));
  }

  ModelKeeper& keeper() { return keeper_; }
  DiscountKeeper& discount_keeper() { return discount_keeper_; }
  Sequencer& sequencer() { return *sequencer_; }
  std::optional<ReplicaStatus> replica_status() const { return sequencer_->replica_status(); }

 private:
  Engine(std::unique_ptr<Store> store, Catalog loaded, const EngineOptions& options);

  EngineParts state() { return {*store_, committer_, shelf_, options_.models.log}; }

  const EngineOptions options_;
  // This is random, and becomes the key for the tokens of graphs that have none.
  const std::string fresh_list_key_;
  std::unique_ptr<Store> store_;
  Committer committer_;
  mutable ModelShelf shelf_;
  StoreKeeper store_keeper_;
  std::unique_ptr<Sequencer> sequencer_;
  Eraser eraser_;
  ModelKeeper keeper_;
  DiscountKeeper discount_keeper_;
};

}  // namespace linkrec

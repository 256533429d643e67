#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "absl/status/statusor.h"
#include "core/graph/catalog.h"
#include "core/scorers/live_model.h"
#include "core/storage/store.h"

namespace linkrec {

// Whether someone has chosen an older model for `auto` than the newest that could serve it.
bool IsRolledBack(const v1::ModelIndex& index);

// Each graph's stored models, and in memory those that are served. A change is durable before it
// is seen, and a model is swapped in whole. Thread-safe; reading never waits for a change.
class ModelShelf {
 public:
  // Immutable.
  struct Entry {
    v1::ModelIndex index;
    ServedModels served;
  };

  // Both must outlive the shelf.
  ModelShelf(Store& store, const CatalogSource& catalogs) : store_(store), catalogs_(catalogs) {}

  // An empty entry for a graph without models.
  std::shared_ptr<const Entry> Get(GraphKey graph) const;

  // Serves what the store says is served, and returns a line for each fault. Models can be trained
  // again, so those are no reason to fail: such a graph has no served model, but its list of models
  // if that was readable. After a fault that may pass, its loading is postponed, and its stored
  // models cannot be changed until that has worked.
  std::vector<std::string> LoadAll();
  absl::Status LoadPostponed();
  bool IsPostponed(GraphKey graph) const;

  uint64_t NextVersion(GraphKey graph) const;

  // Gives the model the next version, unless it has a later one, stores it, prunes old ones, and
  // serves it. A `change` other than 0 is not made twice in a row.
  absl::StatusOr<v1::ModelInfo> Add(GraphKey graph, LiveModel model, const Progress& progress,
                                    uint64_t change = 0);

  // Serves a stored model.
  absl::Status Use(GraphKey graph, uint64_t version, uint64_t change = 0);

  // Takes the graph's deleted nodes out of all its models, or drops them if the graph is deleted.
  absl::Status ForgetDeleted(GraphKey graph);
  // The same in memory alone, for every graph, where the stored models are clean already.
  absl::Status ForgetAllDeleted();

  // Lets all served models catch up with their graphs.
  absl::Status FollowGraphs(const Progress& progress);

  // No model changes while the lock is held.
  std::unique_lock<std::mutex> Hold() { return std::unique_lock(change_mutex_); }
  // Writes the graph's models into another store. One that cannot be read is taken from memory if
  // it is served, and is otherwise left out, with a line in `losses`. Needs the lock of Hold.
  absl::Status CopyTo(Store& other, const CatalogEntry& graph, std::vector<std::string>& losses);

 private:
  // These need change_mutex_.
  absl::Status LoadOrPostpone(GraphKey graph);
  absl::Status Load(GraphKey graph);
  absl::Status ForgetDeletedIn(GraphKey graph, const v1::ModelInfo& info,
                               const std::shared_ptr<const Graph>& current);
  // Fails if the graph's loading was postponed and still does not work.
  absl::Status EnsureLoaded(GraphKey graph);

  // The public graph as it is now.
  absl::StatusOr<std::shared_ptr<const Graph>> Current(GraphKey graph) const;
  absl::StatusOr<std::shared_ptr<const LiveModel>> Read(GraphKey graph, const v1::ModelIndex& index,
                                                        uint64_t version) const;
  absl::StatusOr<LiveModel> ReadStored(GraphKey graph, const v1::ModelInfo& info) const;
  // Stores and publishes `entry`, with `model` served and, if `body` is not empty, added.
  absl::Status Serve(GraphKey graph, Entry entry, std::shared_ptr<const LiveModel> model,
                     std::string_view body);
  void Publish(GraphKey graph, Entry entry);

  Store& store_;
  const CatalogSource& catalogs_;

  std::mutex change_mutex_;  // held from reading an entry to publishing the next
  mutable std::mutex entries_mutex_;
  std::map<GraphKey, std::shared_ptr<const Entry>> entries_;
  std::set<GraphKey> postponed_;  // guarded like entries_
};

}  // namespace linkrec

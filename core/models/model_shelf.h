#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/mutex.h"
#include "core/graph/catalog.h"
#include "core/scorers/live_model.h"
#include "core/storage/store.h"

namespace linkrec {

// Whether someone has chosen an older model for `auto` than the newest that could serve it.
bool IsRolledBack(const v1::ModelIndex& index);

// Fails with MODEL_NOT_FOUND if the index has no model of that version.
absl::StatusOr<const v1::ModelInfo*> FindModel(const v1::ModelIndex& index, uint64_t version);

// Both fail with DATA_LOSS if what is stored cannot be decoded.
absl::StatusOr<v1::ModelIndex> ReadModelIndex(const Store& store, GraphKey graph);
absl::StatusOr<LearnedModel> ReadModel(const Store& store, GraphKey graph, uint64_t version);

// Keeps each graph's models in the store, and in memory those that are served. A change is durable
// before it is seen, and a model is swapped in whole. Thread-safe; reading never waits for a
// change.
class ModelShelf {
 public:
  // A stored model that is in memory because requests or the running experiment name it.
  struct Guest {
    using Clock = std::chrono::steady_clock;

    std::shared_ptr<const LiveModel> model;
    // All copies share this.
    std::shared_ptr<std::atomic<Clock::time_point>> last_used =
        std::make_shared<std::atomic<Clock::time_point>>(Clock::now());
  };

  // The models of one graph at one moment. An entry never changes once it has been handed out.
  struct Entry {
    v1::ModelIndex index;
    ServedModels served;
    // These are by version, and none of them is served.
    std::map<uint64_t, Guest> guests;
    // These versions could not be loaded, and are not tried again before that time.
    std::map<uint64_t, std::pair<Guest::Clock::time_point, absl::Status>> failures;

    // Returns the model of that version if it is in memory, and otherwise null.
    std::shared_ptr<const LiveModel> Find(uint64_t version) const;
    // Returns each model that is in memory, once.
    std::vector<std::shared_ptr<const LiveModel>> InMemory() const;
    // Puts `model` wherever one with the same learned parts as `old` is.
    void Replace(const LiveModel& old, const std::shared_ptr<const LiveModel>& model);
  };

  // Both must outlive the shelf.
  ModelShelf(Store& store, const CatalogSource& catalogs) : store_(store), catalogs_(catalogs) {}

  // Returns an empty entry for a graph without models.
  std::shared_ptr<const Entry> Get(GraphKey graph) const;

  // Returns the served models, for a request that reads `public_graph`. If new nodes of that graph
  // have taken the numbers of deleted ones, the models are first made to forget the latter.
  ServedModels ServedFor(GraphKey graph, const std::shared_ptr<const Graph>& public_graph);

  // Does the same for any stored model. One that is not in memory is loaded first, which waits for
  // changes of the models. It then stays until it has not been asked for in a while.
  absl::StatusOr<std::shared_ptr<const LiveModel>> Named(
      GraphKey graph, uint64_t version, const std::shared_ptr<const Graph>& public_graph);

  // Loads the models of the running experiments, and lets go of the other guests that are idle.
  // Fails if such a model cannot be loaded.
  absl::Status TendGuests();

  // Calls `replace_store`, during which no model changes, and then serves what the store says is
  // served. Returns a line for each fault in the models. They can be trained again, so such a fault
  // is no reason to fail: the graph then has no served model, but keeps its list if that was
  // readable.
  absl::StatusOr<std::vector<std::string>> LoadAll(absl::FunctionRef<absl::Status()> replace_store);

  // After a fault that may pass, a graph's loading is postponed, and its stored models cannot be
  // changed until it has worked.
  absl::Status LoadPostponed();
  bool IsPostponed(GraphKey graph) const;

  uint64_t NextVersion(GraphKey graph) const;

  // Gives the model the next version, unless it has a later one, stores it, prunes old ones that
  // the running experiment does not use, and serves it. A `change` other than 0 identifies a log
  // entry, and is not made twice in a row.
  absl::StatusOr<v1::ModelInfo> Add(GraphKey graph, LiveModel model, const Progress& progress,
                                    uint64_t change = 0);

  // Serves a stored model.
  absl::Status Use(GraphKey graph, uint64_t version, uint64_t change = 0);

  // Brings the rankers' profiles up to a catalog that is about to become the current one, where
  // that is too much work to leave to its first reader. It waits for no change of the models.
  void Prepare(const Catalog& next) const;

  // Lets all models in memory catch up with their graphs.
  absl::Status CatchUp(const Progress& progress);

  // Takes the graph's deleted nodes out of its stored models, or drops those if the graph is
  // deleted.
  absl::Status EraseFromStored(GraphKey graph);
  // Takes the graph's deleted nodes out of its models in memory, which are built anew for that
  // while the old ones go on answering and catching up.
  absl::Status EraseFromServed(GraphKey graph, const Progress& progress);
  // Does the same for all graphs.
  absl::Status EraseFromServed(const Progress& progress);

  // Writes a graph's models into another store, without its deleted nodes. A model that cannot be
  // read is taken from memory if it is served, and is otherwise left out, with a line in `losses`.
  absl::Status CopyTo(Store& other, const CatalogEntry& graph, std::vector<std::string>& losses)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(change_mutex_);
  // No stored model changes while this is held.
  Mutex& change_mutex() ABSL_LOCK_RETURNED(change_mutex_) { return change_mutex_; }

 private:
  using Entries = std::map<GraphKey, std::shared_ptr<const Entry>>;

  absl::Status LoadOrPostpone(GraphKey graph) ABSL_EXCLUSIVE_LOCKS_REQUIRED(change_mutex_);
  absl::Status Load(GraphKey graph) ABSL_EXCLUSIVE_LOCKS_REQUIRED(change_mutex_);
  // Fails if the graph's loading was postponed and still does not work.
  absl::Status EnsureLoaded(GraphKey graph) ABSL_EXCLUSIVE_LOCKS_REQUIRED(change_mutex_);

  // Stores and publishes `entry`, with `model` served and, if `body` is not empty, added. The
  // models of the versions in `dropped` are deleted.
  absl::Status Serve(GraphKey graph, Entry entry, std::shared_ptr<const LiveModel> model,
                     std::string_view body, std::vector<uint64_t> dropped = {})
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(change_mutex_);
  void Publish(GraphKey graph, Entry entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(change_mutex_);

  absl::Status EraseFromStored(GraphKey graph, uint64_t version);
  absl::Status ReplaceByCleaned(GraphKey graph, const LiveModel& model, const Progress& progress);

  absl::StatusOr<std::shared_ptr<const LiveModel>> LoadGuest(GraphKey graph, uint64_t version);
  // Returns the versions that the graph's running experiment names.
  std::set<uint64_t> InExperiment(GraphKey graph) const;

  // Returns the graph's entry, with models that are safe for that graph; see ServedFor.
  std::shared_ptr<const Entry> SafeFor(GraphKey graph,
                                       const std::shared_ptr<const Graph>& public_graph);
  Entries AllEntries() const;
  // Returns the graph's latest public graph, and fails if the graph has been deleted.
  absl::StatusOr<std::shared_ptr<const Graph>> LatestGraph(GraphKey graph) const;
  // Returns a stored model that is ready to be served.
  absl::StatusOr<std::shared_ptr<const LiveModel>> Read(GraphKey graph, const v1::ModelIndex& index,
                                                        uint64_t version) const;

  Store& store_;
  const CatalogSource& catalogs_;

  // A change holds this from reading an entry until it has published the next. It is taken before
  // the committer's locks and the store's.
  Mutex change_mutex_{Mutex::HeldDuringNaps()};

  // This is only held to read or swap a pointer.
  mutable Mutex entries_mutex_;
  Entries entries_ ABSL_GUARDED_BY(entries_mutex_);
  std::set<GraphKey> postponed_ ABSL_GUARDED_BY(entries_mutex_);
};

}  // namespace linkrec

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "core/base/logger.h"
#include "core/models/job_queue.h"
#include "core/models/model_sequencer.h"
#include "core/models/model_shelf.h"
#include "core/recommend/view.h"
#include "core/training/plan.h"

namespace linkrec {

struct KeeperOptions {
  bool auto_train = false;
  // Train again once the links added and removed reach this share of those last trained on.
  double retrain_share = 0.1;
  // Gets a line about each thing that happens in the background. Called from any thread.
  Logger log = [](Severity, const std::string&) {};
};

// Looks after the models: runs training and evaluation as jobs, keeps the served ones in step with
// their graphs, and trains by itself when it is due. Thread-safe.
class ModelKeeper {
 public:
  // All three must outlive the keeper.
  ModelKeeper(const CatalogSource& catalogs, ModelShelf& shelf, ModelSequencer& sequencer,
              KeeperOptions options);

  const ModelShelf& shelf() const { return shelf_; }
  JobQueue& jobs() { return jobs_; }

  // Both return the job's id. A job pins the graph when its turn comes.
  absl::StatusOr<uint64_t> StartTraining(const std::string& graph, const TrainingPlan& plan);
  absl::StatusOr<uint64_t> StartEvaluation(const std::string& graph,
                                           const v1::EvaluationSettings& settings);

  // Whether a training job for the graph is waiting or running.
  bool IsTraining(const std::string& graph) const;

  // Starts automatic training, if it is on, of each graph that has had its first import, enough
  // edits since its last training, or a ranker that is outdated, unless it is rolled back. Also
  // happens by itself, several times a second.
  void TrainWhereDue();

 private:
  struct Size {
    uint64_t edits = 0;
    uint64_t links = 0;       // public ones
    uint64_t attributes = 0;  // see Attributes::learnable_count
  };
  using GraphWork = std::function<absl::Status(const View&, const Progress&, v1::Job&)>;

  absl::StatusOr<uint64_t> Submit(const std::string& graph, v1::JobKind kind,
                                  const GraphWork& work);
  absl::Status Train(const View& view, const TrainingPlan& plan, bool automatic,
                     const Progress& progress, v1::Job& results);
  void Loop(const std::stop_token& stop);
  bool IsDue(const CatalogEntry& entry) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduling_mutex_);
  void AddMissingOrfp(const std::string& name, GraphKey graph)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(scheduling_mutex_);

  const CatalogSource& catalogs_;
  const KeeperOptions options_;
  ModelShelf& shelf_;
  ModelSequencer& sequencer_;

  // This is held while deciding on a job and submitting it, and is taken before the queue's lock.
  Mutex scheduling_mutex_;
  // Each graph's size when automatic training was last started, so that one that failed or
  // was cancelled is not repeated at once.
  std::map<GraphKey, Size> attempted_ ABSL_GUARDED_BY(scheduling_mutex_);
  // For each graph, the version of the model for `auto` after which ORFP was last attempted.
  std::map<GraphKey, uint64_t> orfp_attempted_ ABSL_GUARDED_BY(scheduling_mutex_);

  JobQueue jobs_;
  std::jthread thread_;
};

}  // namespace linkrec

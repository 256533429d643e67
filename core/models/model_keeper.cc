#include "core/models/model_keeper.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <ranges>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/priority.h"
#include "core/base/ticker.h"
#include "core/models/format1_model.h"
#include "core/training/evaluator.h"
#include "core/training/members_only.h"
#include "core/training/model_training.h"
#include "core/training/orfp/trainer.h"

namespace linkrec {
namespace {

constexpr auto kRoundInterval = std::chrono::milliseconds(200);
constexpr auto kPauseAfterFault = std::chrono::milliseconds(2000);
// Training waits for this many edits, or a tiny graph would be trained again after every write.
constexpr uint64_t kFewestEdits = 100;

std::string Describe(const v1::Job& job) {
  std::string outcome = job.stage() + job.error();
  if (job.has_model() && job.orfp_version() > job.model().version()) {
    outcome = fmt::format("models {} and {} are served", job.model().version(), job.orfp_version());
  } else if (job.has_model() && job.state() == v1::JOB_STATE_SUCCEEDED) {
    outcome = fmt::format("model {} is served", job.model().version());
    if (!job.stage().empty()) outcome += "; " + job.stage();
  }
  if (outcome.empty()) outcome = job.state() == v1::JOB_STATE_CANCELLED ? "cancelled" : "done";
  return fmt::format("job {} ({} of graph {}): {}", job.id(),
                     job.kind() == v1::JOB_KIND_EVALUATION ? "evaluation" : "training", job.graph(),
                     outcome);
}

// Returns the ORFP model that was trained together with the served one for `auto`, or null.
const v1::ModelInfo* OrfpAfterAuto(const v1::ModelIndex& index) {
  const auto found = std::ranges::find_if(index.models(), [&](const v1::ModelInfo& model) {
    return model.version() >= index.auto_version() && model.has_orfp();
  });
  return index.auto_version() == 0 || found == index.models().end() ? nullptr : &*found;
}

// Automatic training keeps the settings that someone chose for the last training of both models,
// except the sweeps, which should fall as the graph grows.
TrainingPlan AutomaticPlan(const v1::ModelIndex& index) {
  const v1::ModelInfo* last = OrfpAfterAuto(index);
  for (const v1::ModelInfo& model : index.models() | std::views::reverse) {
    if (last == nullptr && model.version() < index.auto_version() && model.has_orfp())
      last = &model;
  }
  TrainingPlan plan;
  if (last == nullptr) return plan;
  plan.orfp = last->orfp().has_chosen_settings() ? last->orfp().chosen_settings()
                                                 : ChosenInFormat1(last->orfp().settings());
  plan.orfp.clear_sweeps();
  return plan;
}

// A store may have links whose time is far ahead, from before those were refused. They would make
// all real links look old, so learning takes them to have no time.
Graph WithoutFutureTimes(Graph graph) {
  const Time latest = std::time(nullptr) + kMaxSecondsAhead;
  std::vector<LinkEdit> edits;
  graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
    if (time > latest)
      edits.insert(edits.end(), {LinkEdit::Removal(source, target), {source, target, kNoTime}});
    return true;
  });
  graph.Apply(std::move(edits));
  return graph;
}

}  // namespace

ModelKeeper::ModelKeeper(const CatalogSource& catalogs, ModelShelf& shelf,
                         ModelSequencer& sequencer, KeeperOptions options)
    : catalogs_(catalogs),
      options_(std::move(options)),
      shelf_(shelf),
      sequencer_(sequencer),
      jobs_([this](const v1::Job& job) {
        options_.log(job.state() == v1::JOB_STATE_FAILED ? Severity::kError : Severity::kInfo,
                     Describe(job));
      }),
      thread_([this](const std::stop_token& stop) { Loop(stop); }) {}

absl::StatusOr<uint64_t> ModelKeeper::Submit(const std::string& graph, v1::JobKind kind,
                                             const GraphWork& work) {
  LINKREC_RETURN_IF_ERROR(PinGraph(*catalogs_.Current(), graph).status());
  return jobs_.Submit(graph, kind, [=, this](const Progress& progress, v1::Job& results) {
    const auto run = [&](const Progress& running) {
      const absl::StatusOr<View> view = PinGraph(*catalogs_.Current(), graph);
      return view.ok() ? work(*view, running, results) : view.status();
    };
    return kind == v1::JOB_KIND_EVALUATION ? run(progress)
                                           : sequencer_.TakeTurnToTrain(progress, run);
  });
}

absl::Status ModelKeeper::Train(const View& view, const TrainingPlan& plan, bool automatic,
                                const Progress& progress, v1::Job& results) {
  const Graph graph = WithoutFutureTimes(*view.public_graph);
  const auto serve = [&](LiveModel model, const Progress& storing) {
    model.set_graph_edits(view.graph->edit_count());
    return sequencer_.AddModel(view.key, std::move(model), storing);
  };
  const double ranker_share = plan.orfp_only ? 0 : 0.5;
  if (!plan.orfp_only) {
    if (const absl::Status learnable = orfp::CheckLearnable(graph); !learnable.ok()) {
      results.set_stage(fmt::format("nothing to learn: {}", MessageOf(learnable)));
      return absl::OkStatus();
    }
    const Progress first = progress.Part(0, ranker_share);
    LINKREC_ASSIGN_OR_RETURN(
        LiveModel model,
        TrainAutoModel(graph, view.revision, plan, shelf_.Get(view.key)->served.for_auto.get(),
                       first.Part(0, 0.98)));
    if (automatic && IsRolledBack(shelf_.Get(view.key)->index)) {
      results.set_stage("a model has been rolled back meanwhile, and stays");
      return absl::OkStatus();
    }
    LINKREC_ASSIGN_OR_RETURN(*results.mutable_model(),
                             serve(std::move(model), first.Part(0.98, 1, "storing")));
    const MutexLock lock(scheduling_mutex_);
    orfp_attempted_[view.key] = results.model().version();
  }
  const Progress second = progress.Part(ranker_share, 1);
  absl::StatusOr<LiveModel> trained =
      TrainOrfpModel(graph, view.revision, plan, second.Part(0, 0.98));
  if (!plan.orfp_only && HasReason(trained.status(), Reason::kOutOfMemory)) {
    results.set_stage(fmt::format("ORFP is skipped, as {}", MessageOf(trained.status())));
    return absl::OkStatus();
  }
  LINKREC_ASSIGN_OR_RETURN(LiveModel model, std::move(trained));
  LINKREC_ASSIGN_OR_RETURN(const v1::ModelInfo orfp,
                           serve(std::move(model), second.Part(0.98, 1, "storing")));
  results.set_orfp_version(orfp.version());
  if (plan.orfp_only) *results.mutable_model() = orfp;
  *results.mutable_model()->mutable_orfp() = orfp.orfp();
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> ModelKeeper::StartTraining(const std::string& graph,
                                                    const TrainingPlan& plan) {
  const auto work = [this, plan](const View& view, const Progress& progress, v1::Job& results) {
    return Train(view, plan, /*automatic=*/false, progress, results);
  };
  LINKREC_ASSIGN_OR_RETURN(const View now, PinGraph(*catalogs_.Current(), graph));
  LINKREC_RETURN_IF_ERROR(CheckMemoryFor(*now.public_graph, plan));
  const MutexLock scheduling(scheduling_mutex_);
  LINKREC_ASSIGN_OR_RETURN(const uint64_t id, Submit(graph, v1::JOB_KIND_TRAINING, work));
  if (!plan.orfp_only) {
    // This takes the place of automatic training, which is due again if it fails.
    jobs_.CancelIf([&](const v1::Job& job) {
      return job.graph() == graph && job.kind() == v1::JOB_KIND_AUTOMATIC_TRAINING;
    });
    attempted_.erase(PinGraph(*catalogs_.Current(), graph).value_or(View()).key);
  }
  return id;
}

absl::StatusOr<uint64_t> ModelKeeper::StartEvaluation(const std::string& graph,
                                                      const v1::EvaluationSettings& settings) {
  const auto work = [settings](const View& view, const Progress& progress,
                               v1::Job& results) -> absl::Status {
    LINKREC_ASSIGN_OR_RETURN(*results.mutable_evaluation(),
                             Evaluate(MembersOnly::Of(WithoutFutureTimes(*view.public_graph)).graph,
                                      settings, progress));
    results.mutable_evaluation()->set_revision(view.revision);
    return absl::OkStatus();
  };
  LINKREC_ASSIGN_OR_RETURN(const View now, PinGraph(*catalogs_.Current(), graph));
  LINKREC_RETURN_IF_ERROR(
      CheckMemoryFor(*now.public_graph, {.orfp = settings.orfp(), .orfp_only = true}));
  return Submit(graph, v1::JOB_KIND_EVALUATION, work);
}

bool ModelKeeper::IsTraining(const std::string& graph) const {
  return jobs_.AnyUnfinished([&](const v1::Job& job) {
    return job.graph() == graph && job.kind() != v1::JOB_KIND_EVALUATION;
  });
}

bool ModelKeeper::IsDue(const CatalogEntry& entry) const {
  const auto shelved = shelf_.Get(entry.key);
  if (shelf_.IsPostponed(entry.key) || IsRolledBack(shelved->index)) return false;
  const std::shared_ptr<const LiveModel>& model = shelved->served.for_auto;
  if (model != nullptr && model->is_outdated() && !attempted_.contains(entry.key)) return true;
  Size then;
  if (model != nullptr)
    then = {model->info().graph_edits(), model->info().graph_links(),
            model->info().graph_attributes()};
  if (const auto attempt = attempted_.find(entry.key);
      attempt != attempted_.end() && attempt->second.edits >= then.edits) {
    then = attempt->second;
  }
  // A graph's first model does not wait for many edits.
  if (model == nullptr && entry.edits_at_import > then.edits) return true;
  // Hiding accounts takes links away without editing any.
  const double changed = std::max(1.0 * entry.graph->edit_count() - then.edits,
                                  std::abs(1.0 * entry.public_graph->link_count() - then.links));
  const auto is_much = [&](double change, uint64_t of) {
    return change >= std::max<double>(kFewestEdits, options_.retrain_share * of);
  };
  return is_much(changed, then.links) ||
         (model != nullptr &&
          is_much(std::abs(1.0 * entry.graph->attributes().learnable_count() - then.attributes),
                  then.attributes));
}

// A restart may have come between the two models of a training.
void ModelKeeper::AddMissingOrfp(const std::string& name, GraphKey graph) {
  const auto shelved = shelf_.Get(graph);
  const uint64_t version = shelved->index.auto_version();
  if (version == 0 || OrfpAfterAuto(shelved->index) != nullptr || IsRolledBack(shelved->index) ||
      orfp_attempted_[graph] == version)
    return;
  const auto work = [this](const View& view, const Progress& progress, v1::Job& results) {
    const v1::ModelIndex index = shelf_.Get(view.key)->index;
    if (OrfpAfterAuto(index) != nullptr) {
      results.set_stage("it has been trained meanwhile");
      return absl::OkStatus();
    }
    TrainingPlan plan = AutomaticPlan(index);
    plan.orfp_only = true;
    return Train(view, plan, /*automatic=*/true, progress, results);
  };
  if (Submit(name, v1::JOB_KIND_AUTOMATIC_TRAINING, work).ok()) orfp_attempted_[graph] = version;
}

void ModelKeeper::TrainWhereDue() {
  if (!options_.auto_train || !sequencer_.TakesAllChanges()) return;
  const MutexLock scheduling(scheduling_mutex_);
  const std::shared_ptr<const Catalog> catalog = catalogs_.Current();
  for (const auto& [name, entry] : catalog->graphs) {
    if (IsTraining(name)) continue;
    if (!IsDue(entry)) {
      AddMissingOrfp(name, entry.key);
      continue;
    }
    const auto work = [this, next = shelf_.NextVersion(entry.key)](
                          const View& view, const Progress& progress, v1::Job& results) {
      const v1::ModelIndex index = shelf_.Get(view.key)->index;
      if (index.auto_version() < next)
        return Train(view, AutomaticPlan(index), /*automatic=*/true, progress, results);
      // That model may be of an older graph, so it decides whether training is still due.
      const MutexLock forgetting(scheduling_mutex_);
      attempted_.erase(view.key);
      results.set_stage("it has been trained meanwhile");
      return absl::OkStatus();
    };
    // A full queue only puts it off until the next round.
    if (Submit(name, v1::JOB_KIND_AUTOMATIC_TRAINING, work).ok()) {
      attempted_[entry.key] = {entry.graph->edit_count(), entry.public_graph->link_count(),
                               entry.graph->attributes().learnable_count()};
    }
  }
}

void ModelKeeper::Loop(const std::stop_token& stop) {
  LowerThreadPriority();
  const Progress until_stopped([&](const std::string&, double) { return !stop.stop_requested(); });
  absl::Status logged;
  while (Sleep(stop, logged.ok() ? kRoundInterval : kPauseAfterFault)) {
    const absl::Status status = Attempt("keeping the models up to date", [&] {
      LINKREC_RETURN_IF_ERROR(shelf_.CatchUp(until_stopped));
      TrainWhereDue();
      return shelf_.TendGuests();
    });
    if (std::exchange(logged, status) != status && !status.ok() && !stop.stop_requested())
      options_.log(Severity::kError, std::string(status.message()));
  }
}

}  // namespace linkrec

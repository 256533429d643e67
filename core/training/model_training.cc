#include "core/training/model_training.h"

#include <utility>

#include "absl/time/clock.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/evaluation/hold_outs.h"
#include "core/training/members_only.h"
#include "core/training/orfp_settings.h"
#include "core/training/orfp_validation.h"
#include "core/training/ranker_training.h"

namespace linkrec {
namespace {

// MembersOnly makes a copy of the graph, unless there is nothing to leave out.
double MemoryForMembers(const Graph& graph) {
  const double nodes = graph.member_count();
  return nodes < graph.names().arrival_count()
             ? 100 * nodes + 20.0 * graph.link_count() + 30.0 * graph.attributes().learnable_count()
             : 0;
}

absl::Status CheckMemoryForOrfp(const Graph& graph, const TrainingPlan& plan) {
  orfp::Settings largest = SettingsFrom(plan.orfp);
  if (plan.tune != v1::GOAL_UNSPECIFIED && largest.dimension == 0)
    largest.dimension = 2 * orfp::WithDefaults(largest, graph).dimension;
  const orfp::Settings settings = orfp::WithDefaults(largest, graph);
  const double nodes = graph.member_count();
  const double links = graph.link_count();
  const double model = nodes * sizeof(float) * (settings.centres + settings.dimension);
  const double hold_out = 100 * nodes + 12 * links;
  // Each example passes through two growing vectors.
  const double examples = 32 * (1 + settings.zero_links) * links / orfp::BatchesPerSweep(graph);
  const double for_near = settings.near_share > 0 ? 8 * (nodes + links) : 0;
  return CheckMemory(
      "training ORFP with these settings",
      4 * model + hold_out + 8 * links + examples + for_near + MemoryForMembers(graph));
}

absl::Status CheckMemoryForRanker(const Graph& graph) {
  return CheckMemory("training the ranker", MemoryForRanker(graph) + MemoryForMembers(graph));
}

// Trains ORFP on a hold-out, and puts its figures into the report. Returns the settings that the
// model of the whole graph is to have.
absl::StatusOr<orfp::Settings> ValidateOrfp(const Graph& graph, const TrainingPlan& plan,
                                            const Progress& progress, v1::OrfpReport& report) {
  const orfp::Settings given = SettingsFrom(plan.orfp, {.threads = plan.threads});
  LINKREC_RETURN_IF_ERROR(progress.Part(0, 1, "validating ORFP").Report(0));
  const Split split = HoldOuts(graph, given.seed).Get(0);
  const OrfpValidation validation(graph, split, given.seed);
  const bool tunes = plan.tune != v1::GOAL_UNSPECIFIED;
  if (!validation.possible()) {
    if (!tunes) return given;
    return Error(Reason::kCannotTrain, "tune: the graph is too small or sparse to validate on");
  }
  const absl::StatusOr<ValidatedOrfp> twin =
      tunes
          ? validation.Tune(plan.orfp, plan.tune, plan.threads, progress.Part(0, 1, "tuning ORFP"))
          : validation.Run(given, progress.Part(0, 1, "validating ORFP"));
  if (!twin.ok()) {
    // What cannot be trained on a part of the graph may still be on the whole.
    if (tunes || absl::IsCancelled(twin.status())) return twin.status();
    return given;
  }
  report.set_tuned_for(plan.tune);
  report.set_validation_auc(twin->auc);
  report.set_validation_recall(twin->recall);
  return twin->settings;
}

v1::ModelInfo InfoOf(const Graph& graph, Revision revision, absl::Time start) {
  v1::ModelInfo info;
  info.set_trained_at(absl::ToUnixSeconds(absl::Now()));
  info.set_training_seconds(absl::ToDoubleSeconds(absl::Now() - start));
  info.set_graph_revision(revision);
  info.set_graph_links(graph.link_count());
  info.set_graph_edits(graph.edit_count());
  info.set_graph_attributes(graph.attributes().learnable_count());
  return info;
}

// Both of these take what was trained on the members alone, and give it the whole graph's numbers.

std::shared_ptr<const Ranker> InNumbersOf(const Graph& whole, const std::vector<NodeId>& numbers,
                                          std::shared_ptr<const Ranker> ranker) {
  if (ranker == nullptr || ranker->trust == nullptr) return ranker;
  Trust trust{std::vector<uint8_t>(whole.node_count()), whole.names().arrival_count()};
  for (size_t place = 0; place < numbers.size(); ++place)
    trust.codes[numbers[place]] = ranker->trust->codes[place];
  Ranker renumbered = *ranker;
  renumbered.trust = std::make_shared<const Trust>(std::move(trust));
  return std::make_shared<const Ranker>(std::move(renumbered));
}

orfp::Parameters InNumbersOf(const Graph& whole, std::vector<NodeId> numbers,
                             orfp::Parameters parameters) {
  parameters.arrivals = whole.names().arrival_count();
  for (size_t place = 0; place < numbers.size(); ++place)
    parameters.digests[place] = orfp::LinkDigest::Of(whole, numbers[place]);
  parameters.nodes = std::move(numbers);
  return parameters;
}

}  // namespace

absl::Status CheckMemoryFor(const Graph& graph, const TrainingPlan& plan) {
  return plan.orfp_only ? CheckMemoryForOrfp(graph, plan) : CheckMemoryForRanker(graph);
}

absl::StatusOr<LiveModel> TrainAutoModel(const Graph& whole, Revision revision,
                                         const TrainingPlan& plan, const LiveModel* served,
                                         const Progress& progress) {
  const absl::Time start = absl::Now();
  LINKREC_RETURN_IF_ERROR(CheckMemoryForRanker(whole));
  const auto [graph, numbers] = MembersOnly::Of(whole);
  LINKREC_ASSIGN_OR_RETURN(const RankerTraining training,
                           TrainRanker(graph, plan, served, progress.Part(0, 1, "ranker")));
  v1::ModelInfo info = InfoOf(graph, revision, start);
  *info.mutable_ranker() = training.report;
  return LiveModel(std::move(info), {.ranker = InNumbersOf(whole, numbers, training.ranker),
                                     .node_count = numbers.size(),
                                     .arrivals = whole.names().arrival_count()});
}

absl::StatusOr<LiveModel> TrainOrfpModel(const Graph& whole, Revision revision,
                                         const TrainingPlan& plan, const Progress& progress) {
  const absl::Time start = absl::Now();
  LINKREC_RETURN_IF_ERROR(orfp::CheckLearnable(whole));
  LINKREC_RETURN_IF_ERROR(CheckMemoryForOrfp(whole, plan));
  auto [graph, numbers] = MembersOnly::Of(whole);
  const double validating = plan.tune == v1::GOAL_UNSPECIFIED ? 0.5 : 0.85;
  v1::OrfpReport report;
  LINKREC_ASSIGN_OR_RETURN(const orfp::Settings settings,
                           ValidateOrfp(graph, plan, progress.Part(0, validating), report));
  LINKREC_ASSIGN_OR_RETURN(
      const orfp::Training training,
      orfp::Train(graph, settings, progress.Part(validating, 1, "training ORFP")));

  *report.mutable_settings() = MessageFrom(training.settings);
  *report.mutable_chosen_settings() =
      plan.tune == v1::GOAL_UNSPECIFIED ? plan.orfp : report.settings();
  report.set_zero_links_drawn(training.zero_links.drawn);
  report.set_kept_by_connections(training.zero_links.kept_by_connections);
  report.set_kept_by_co_author(training.zero_links.kept_by_co_author);
  v1::ModelInfo info = InfoOf(graph, revision, start);
  *info.mutable_orfp() = std::move(report);
  return LiveModel(std::move(info), LearnedModel::Of(InNumbersOf(whole, std::move(numbers),
                                                                 training.model.parameters())));
}

}  // namespace linkrec

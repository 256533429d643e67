#include "core/training/model_training.h"

#include <optional>

#include "absl/time/clock.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/training/members_only.h"
#include "core/training/orfp_settings.h"
#include "core/training/ranker_training.h"

namespace linkrec {
namespace {

// What training on the hold-outs decides and measures, before ORFP is trained on the whole graph.
struct HoldOutResults {
  orfp::Settings settings;
  v1::OrfpReport report;
  RankerTraining ranker = NoRanker();
};

absl::StatusOr<HoldOutResults> TrainOnHoldOuts(const Graph& graph, const TrainingPlan& plan,
                                               const HoldOuts& hold_outs,
                                               const Progress& progress) {
  HoldOutResults results{.settings = SettingsFrom(plan.orfp, {.threads = plan.threads})};
  const Split split = hold_outs.Get(0);
  const OrfpValidation validation(graph, split, results.settings.seed);
  const bool tunes = plan.tune != v1::GOAL_UNSPECIFIED;
  if (!validation.possible()) {
    if (tunes)
      return Error(Reason::kCannotTrain, "tune: the graph is too small or sparse to validate on");
    return results;
  }

  const double orfp_share = plan.orfp_only ? 1 : (tunes ? 0.6 : 0.25);
  const Progress first = progress.Part(0, orfp_share, tunes ? "tuning ORFP" : "validating ORFP");
  const absl::StatusOr<ValidatedOrfp> twin =
      tunes ? validation.Tune(plan.orfp, plan.tune, plan.threads, first)
            : validation.Run(results.settings, first);
  if (!twin.ok()) {
    // What cannot be trained on a part of the graph may still be on the whole.
    if (tunes || absl::IsCancelled(twin.status())) return twin.status();
    return results;
  }
  results.settings = twin->settings;
  results.report.set_tuned_for(plan.tune);
  results.report.set_validation_auc(twin->auc);
  results.report.set_validation_recall(twin->recall);
  if (!plan.orfp_only) {
    LINKREC_ASSIGN_OR_RETURN(results.ranker,
                             TrainRanker(graph, hold_outs, split, *twin, plan.with_orfp_features,
                                         progress.Part(orfp_share, 1, "ranker")));
  }
  return results;
}

// Returns a model that was trained on the members alone, with the numbers of the whole graph.
LearnedModel InNumbersOf(const Graph& whole, std::vector<NodeId> numbers, LearnedModel model) {
  model.orfp.arrivals = whole.names().arrival_count();
  for (size_t place = 0; place < numbers.size(); ++place)
    model.orfp.digests[place] = orfp::LinkDigest::Of(whole, numbers[place]);
  if (model.ranker != nullptr && model.ranker->trust != nullptr) {
    Trust trust{std::vector<uint8_t>(whole.node_count()), model.orfp.arrivals};
    for (size_t place = 0; place < numbers.size(); ++place)
      trust.codes[numbers[place]] = model.ranker->trust->codes[place];
    Ranker ranker = *model.ranker;
    ranker.trust = std::make_shared<const Trust>(std::move(trust));
    model.ranker = std::make_shared<const Ranker>(std::move(ranker));
  }
  model.orfp.nodes = std::move(numbers);
  return model;
}

}  // namespace

absl::Status CheckMemoryFor(const Graph& graph, const TrainingPlan& plan) {
  const orfp::Settings largest =
      plan.tune == v1::GOAL_RECALL ? orfp::Settings{.dimension = 64, .centres = 64, .zero_links = 3}
                                   : orfp::Settings();
  const orfp::Settings settings = SettingsFrom(plan.orfp, largest);
  const double nodes = graph.member_count();
  const double links = graph.link_count();
  const double model = nodes * sizeof(float) * (settings.centres + settings.dimension);
  const double hold_out = 100 * nodes + 12 * links;
  // Each example passes through two growing vectors.
  const double examples = 32 * (1 + settings.zero_links) * links / orfp::BatchesPerSweep(graph);
  double bytes = 4 * model + hold_out + 8 * links + examples;
  // MembersOnly makes a copy of the graph.
  if (nodes < graph.names().arrival_count()) bytes += 100 * nodes + 20 * links;
  if (!plan.orfp_only) {
    const double folds = std::min(std::ceil(1e6 / (links + 1)), 10.0);
    bytes += (folds - 1) * (model + hold_out) + std::min(folds * nodes, 32'000.0) *
                                                    std::min(nodes, 60.0) * sizeof(float) *
                                                    FeatureCount();
  }
  return CheckMemory("training with these settings", bytes);
}

absl::StatusOr<LiveModel> TrainModel(const Graph& whole, Revision revision,
                                     const TrainingPlan& plan, const Progress& progress) {
  const absl::Time start = absl::Now();
  LINKREC_RETURN_IF_ERROR(orfp::CheckLearnable(whole));
  LINKREC_RETURN_IF_ERROR(CheckMemoryFor(whole, plan));
  auto [graph, numbers] = MembersOnly::Of(whole);
  const double hold_out_share = plan.orfp_only && plan.tune == v1::GOAL_UNSPECIFIED ? 0.5 : 0.85;
  const HoldOuts hold_outs(graph, plan.orfp.seed());
  LINKREC_ASSIGN_OR_RETURN(
      HoldOutResults results,
      TrainOnHoldOuts(graph, plan, hold_outs, progress.Part(0, hold_out_share)));
  if (hold_outs.by_time() && !plan.orfp_only && !results.ranker.report.has_validation_recall()) {
    // Too few of the links are recent, as after an import without times and some live writes.
    const HoldOuts at_random(graph, plan.orfp.seed(), /*use_times=*/false);
    LINKREC_ASSIGN_OR_RETURN(
        results, TrainOnHoldOuts(graph, plan, at_random, progress.Part(0, hold_out_share)));
  }
  LINKREC_ASSIGN_OR_RETURN(
      const orfp::Training training,
      orfp::Train(graph, results.settings, progress.Part(hold_out_share, 1, "training ORFP")));

  v1::ModelInfo info;
  info.set_trained_at(absl::ToUnixSeconds(absl::Now()));
  info.set_training_seconds(absl::ToDoubleSeconds(absl::Now() - start));
  info.set_graph_revision(revision);
  info.set_graph_links(graph.link_count());
  info.set_graph_edits(graph.edit_count());
  v1::OrfpReport& report = *info.mutable_orfp() = results.report;
  *report.mutable_settings() = MessageFrom(training.settings);
  report.set_zero_links_drawn(training.zero_links.drawn);
  report.set_kept_by_connections(training.zero_links.kept_by_connections);
  report.set_kept_by_co_author(training.zero_links.kept_by_co_author);
  if (!plan.orfp_only) *info.mutable_ranker() = results.ranker.report;
  return LiveModel(
      std::move(info),
      InNumbersOf(whole, std::move(numbers), {training.model.parameters(), results.ranker.ranker}));
}

}  // namespace linkrec

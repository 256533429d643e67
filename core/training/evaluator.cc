#include "core/training/evaluator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/evaluation/auc.h"
#include "core/evaluation/hold_outs.h"
#include "core/evaluation/list_metrics.h"
#include "core/recommend/recommender.h"
#include "core/training/model_training.h"
#include "core/training/orfp/trainer.h"
#include "core/training/orfp_settings.h"

namespace linkrec {
namespace {

constexpr size_t kDefaultUsers = 2000;
constexpr size_t kCalibrationUsers = 10'000;
// These are the lower ends of the bins of promised probability.
constexpr auto kCalibrationBins =
    std::to_array({0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7});

// One scorer's results over the runs so far.
struct Tally {
  Scorer scorer;
  std::vector<double> aucs;
  BandedMetrics with_follow_backs;
  BandedMetrics without_follow_backs;
};

void AddGroup(const ListMetrics& sums, bool follow_backs, uint32_t min_degree,
              std::optional<uint32_t> max_degree, v1::ScorerQuality& quality) {
  if (sums.users == 0) return;
  v1::ListQuality& group = *quality.add_lists();
  group.set_no_follow_backs(!follow_backs);
  group.set_min_degree(min_degree);
  if (max_degree) group.set_max_degree(*max_degree);
  group.set_users(sums.users);
  group.set_recall(sums.recall / sums.users);
  group.set_precision(sums.precision / sums.users);
  group.set_ndcg(sums.ndcg / sums.users);
  group.set_mrr(sums.reciprocal_rank / sums.users);
  group.set_popular_share(sums.popular_share / sums.users);
  for (const double recall : sums.recall_curve) group.add_recall_curve(recall / sums.users);
}

v1::ScorerQuality QualityOf(const Tally& tally) {
  v1::ScorerQuality quality;
  quality.set_scorer(RowOf(tally.scorer).api_value);
  const double runs = tally.aucs.size();
  quality.set_auc(std::reduce(tally.aucs.begin(), tally.aucs.end()) / runs);
  double squares = 0;
  for (const double auc : tally.aucs) squares += std::pow(auc - quality.auc(), 2);
  if (runs > 1) quality.set_auc_deviation(std::sqrt(squares / (runs - 1)));
  for (const bool follow_backs : {true, false}) {
    const BandedMetrics& lists =
        follow_backs ? tally.with_follow_backs : tally.without_follow_backs;
    AddGroup(lists.Total(), follow_backs, 0, std::nullopt, quality);
    for (size_t band = 0; band < kDegreeBands.size(); ++band) {
      const bool last = band + 1 == kDegreeBands.size();
      AddGroup(lists.bands[band], follow_backs, kDegreeBands[band],
               last ? std::nullopt : std::optional(kDegreeBands[band + 1] - 1), quality);
    }
  }
  return quality;
}

class Evaluator {
 public:
  Evaluator(const Graph& graph, const v1::EvaluationSettings& settings)
      : graph_(graph),
        settings_(settings),
        length_(settings.limit() == 0 ? kDefaultListLength : settings.limit()) {
    for (int i = 0; i < settings.scorers_size(); ++i) {
      tallies_.push_back({RequestedScorer(settings.scorers(i)).value_or(Scorer::kAuto)});
    }
    if (!tallies_.empty()) return;
    // The ranker is measured as kAuto, which also works for a graph that gets no ranker.
    tallies_ = {{Scorer::kAuto}, {Scorer::kOrfp}};
    for (const Scorer scorer : kClosedForms) tallies_.push_back({scorer});
  }

  absl::Status Run(const Split& split, const Progress& progress) {
    const uint64_t seed = settings_.seed() + result_.runs();
    const AucTest pairs(graph_, split.hidden, seed);
    if (!pairs.possible()) {
      return Error(Reason::kCannotTrain, "the graph has too few links to hide any, or is complete");
    }
    const ListTest lists(split, settings_.users() == 0 ? kDefaultUsers : settings_.users(), seed);
    const double training = Wants(Scorer::kOrfp) || WantsRanker() ? 0.7 : 0;
    LINKREC_ASSIGN_OR_RETURN(const ServedModels models,
                             Train(split.known, progress.Part(0, training)));
    for (size_t i = 0; i < tallies_.size(); ++i) {
      Tally& tally = tallies_[i];
      const Progress step =
          progress.Part(training, 1)
              .Step(i, tallies_.size(), fmt::format("scoring by {}", NameOf(tally.scorer)));
      LINKREC_ASSIGN_OR_RETURN(Answerer answerer, Answerer::Choose(models, tally.scorer));
      answerer.adds_pi_probability = false;
      if (tally.scorer == Scorer::kAuto) result_.set_auto_scorer(answerer.row().api_value);
      LINKREC_RETURN_IF_ERROR(Measure(split, pairs, lists, answerer, tally, step));
    }
    result_.set_runs(result_.runs() + 1);
    result_.set_hidden_links(result_.hidden_links() + split.hidden.size());
    return absl::OkStatus();
  }

  v1::Evaluation Finish() && {
    result_.set_limit(length_);
    for (const Tally& tally : tallies_) *result_.add_scorers() = QualityOf(tally);
    for (v1::CalibrationBin& bin : bins_) {
      if (bin.suggestions() == 0) continue;
      bin.set_promised(bin.promised() / bin.suggestions());
      bin.set_observed(bin.observed() / bin.suggestions());
      *result_.add_calibration() = bin;
    }
    return std::move(result_);
  }

 private:
  bool Wants(Scorer scorer) const {
    return std::ranges::count(tallies_, scorer, &Tally::scorer) > 0;
  }
  bool WantsRanker() const { return Wants(Scorer::kAuto) || Wants(Scorer::kRanker); }

  absl::StatusOr<ServedModels> Train(const Graph& known, const Progress& progress) const {
    if (WantsRanker()) {
      const TrainingPlan plan{.orfp = settings_.orfp(),
                              .with_orfp_features = !settings_.without_orfp_features()};
      LINKREC_ASSIGN_OR_RETURN(LiveModel model, TrainModel(known, 0, plan, progress));
      LINKREC_RETURN_IF_ERROR(model.CatchUp(Borrowed(known)));
      const auto served = std::make_shared<const LiveModel>(std::move(model));
      return ServedModels{served, served};
    }
    if (!Wants(Scorer::kOrfp)) return ServedModels{};
    LINKREC_ASSIGN_OR_RETURN(
        const orfp::Training training,
        orfp::Train(known, SettingsFrom(settings_.orfp()), progress.Part(0, 1, "training ORFP")));
    return ServedModels{
        std::make_shared<const LiveModel>(v1::ModelInfo(), training.model, nullptr)};
  }

  absl::Status Measure(const Split& split, const AucTest& pairs, const ListTest& lists,
                       const Answerer& answerer, Tally& tally, const Progress& progress) {
    const Graph& known = split.known;
    LINKREC_ASSIGN_OR_RETURN(
        const double auc,
        pairs.Run(
            [&](NodeId source, NodeId target) {
              return recommender_.Predict(known, answerer, source, {&target, 1})[0].score;
            },
            0, progress.Part(0, 0.5)));
    tally.aucs.push_back(auc);
    if (settings_.auc_only()) return absl::OkStatus();

    for (const bool follow_backs : {true, false}) {
      if (!follow_backs && known.undirected()) continue;
      const auto list_for = [&](NodeId user) {
        return recommender_.TopNodes(known, answerer, user, kListDepth, follow_backs);
      };
      LINKREC_ASSIGN_OR_RETURN(
          const BandedMetrics metrics,
          lists.Run(list_for, length_, follow_backs, 0, progress.Step(follow_backs ? 2 : 3, 4)));
      (follow_backs ? tally.with_follow_backs : tally.without_follow_backs) += metrics;
    }
    if (answerer.row().gives_probability() &&
        (tally.scorer == Scorer::kAuto || !Wants(Scorer::kAuto))) {
      Calibrate(split, answerer, progress.Part(1, 1));
    }
    return progress.Report(1);
  }

  // Adds to the bins that compare promised probabilities with how often links were hidden. The
  // users are drawn without regard to who has a hidden link, which would bias the comparison.
  void Calibrate(const Split& split, const Answerer& answerer, const Progress& progress) {
    const Graph& known = split.known;
    std::vector<NodeId> users;
    for (NodeId node = 0; node < known.node_count(); ++node) {
      if (known.HasLinks(node)) users.push_back(node);
    }
    std::ranges::shuffle(users, Random{settings_.seed()});
    users.resize(std::min(users.size(), kCalibrationUsers));
    std::vector<std::vector<Suggestion>> lists(users.size());
    ParallelFor(0, users.size(), [&](size_t i) {
      if (!progress.Report(1).ok()) return;
      const CandidateFilter filter(known, users[i]);
      lists[i] = recommender_.Recommend(known, answerer, users[i], filter, length_);
    });
    const HiddenTargets hidden(split, false);
    for (size_t i = 0; i < users.size(); ++i) {
      for (const Suggestion& item : lists[i]) {
        const double promised = *item.estimate.probability;
        v1::CalibrationBin& bin = bins_[std::ranges::upper_bound(kCalibrationBins, promised) -
                                        kCalibrationBins.begin() - 1];
        bin.set_suggestions(bin.suggestions() + 1);
        bin.set_promised(bin.promised() + promised);
        bin.set_observed(bin.observed() + std::ranges::count(hidden.Of(users[i]), item.node));
      }
    }
  }

  const Graph& graph_;
  const v1::EvaluationSettings& settings_;
  const size_t length_;
  Recommender recommender_;
  std::vector<Tally> tallies_;
  // The bins hold sums until Finish turns them into means.
  std::array<v1::CalibrationBin, kCalibrationBins.size()> bins_;
  v1::Evaluation result_;
};

}  // namespace

absl::StatusOr<v1::Evaluation> Evaluate(const Graph& graph, const v1::EvaluationSettings& settings,
                                        const Progress& progress) {
  Evaluator evaluator(graph, settings);
  // Training hides links too. The seed is changed here so that it does not hide the same ones.
  const uint64_t seed = Random{settings.seed(), 1}();
  bool by_time = false;
  if (settings.folds() == 0) {
    const HoldOuts hold_outs(graph, seed);
    by_time = hold_outs.by_time();
    LINKREC_RETURN_IF_ERROR(evaluator.Run(hold_outs.Get(0), progress));
  }
  const uint32_t runs =
      settings.runs() == 0 ? settings.folds() : std::min(settings.runs(), settings.folds());
  for (uint32_t fold = 0; fold < runs; ++fold) {
    LINKREC_RETURN_IF_ERROR(
        evaluator.Run(RandomSplit(graph, fold, settings.folds(), seed),
                      progress.Step(fold, runs, fmt::format("fold {}", fold + 1))));
  }
  v1::Evaluation evaluation = std::move(evaluator).Finish();
  evaluation.set_by_time(by_time);
  return evaluation;
}

}  // namespace linkrec

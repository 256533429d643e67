#include "core/training/evaluator.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/evaluation/auc.h"
#include "core/evaluation/trial.h"
#include "core/recommend/candidate_pool.h"
#include "core/recommend/recommender.h"
#include "core/training/attribute_study.h"
#include "core/training/model_training.h"
#include "core/training/orfp/trainer.h"
#include "core/training/orfp_settings.h"
#include "core/training/room_study.h"
#include "core/training/scorer_tally.h"

namespace linkrec {
namespace {

constexpr size_t kDefaultUsers = 2000;
constexpr size_t kCalibrationUsers = 10'000;
// These are the lower ends of the bins of promised probability.
constexpr auto kCalibrationBins =
    std::to_array({0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7});

class Evaluator {
 public:
  explicit Evaluator(const v1::EvaluationSettings& settings)
      : settings_(settings),
        length_(settings.limit() == 0 ? kDefaultListLength : settings.limit()),
        room_(settings.list(), length_) {
    for (int i = 0; i < settings.scorers_size(); ++i) {
      tallies_.push_back({RequestedScorer(settings.scorers(i)).value_or(Scorer::kAuto)});
    }
    if (!tallies_.empty()) return;
    // The ranker is measured as kAuto, which also works for a graph that gets no ranker.
    tallies_ = {{Scorer::kAuto}, {Scorer::kOrfp}};
    for (const Scorer scorer : kClosedForms) tallies_.push_back({scorer});
  }

  absl::Status Run(const Trial& trial, const Progress& whole) {
    const Split& split = trial.split();
    const bool studies = WantsRanker() && !settings_.auc_only() && result_.runs() == 0;
    const size_t trainings = studies && !settings_.skip_attribute_gains()
                                 ? std::min(split.known.attributes().size(), kMostLearnedAttributes)
                                 : 0;
    const double before_study = 2.0 / (2 + trainings);
    const Progress progress = whole.Part(0, before_study);
    const AucTest pairs(trial.whole(), split.hidden, seed());
    if (!pairs.possible()) {
      return Error(Reason::kCannotTrain, "the graph has too few links to hide any, or is complete");
    }
    const double training = Wants(Scorer::kOrfp) || WantsRanker() ? 0.6 : 0;
    View view{.public_graph = Borrowed(split.known)};
    LINKREC_ASSIGN_OR_RETURN(view.models, Train(split.known, progress.Part(0, training)));
    const Progress scoring = progress.Part(training, 1);
    LINKREC_RETURN_IF_ERROR(
        MeasurePairs(split, pairs, view, scoring.Part(0, 0.5, "scoring pairs")));
    if (!settings_.auc_only())
      LINKREC_RETURN_IF_ERROR(MeasureLists(trial, view, scoring.Part(0.5, 1, "making lists")));
    if (studies) {
      const StudySettings study{
          {.orfp = settings_.orfp()}, length_, users(), seed(), !settings_.skip_attribute_gains()};
      LINKREC_RETURN_IF_ERROR(StudyAttributes(trial, view.models.for_auto, study,
                                              whole.Part(before_study, 1), result_));
    }
    result_.set_runs(result_.runs() + 1);
    result_.set_hidden_links(result_.hidden_links() + split.hidden.size());
    result_.set_by_time(trial.by_time());
    result_.set_replay_steps(trial.replay_steps());
    return absl::OkStatus();
  }

  v1::Evaluation Finish() && {
    result_.set_limit(length_);
    result_.set_own_links(settings_.test_links_size() > 0);
    const auto automatic = std::ranges::find(tallies_, Scorer::kAuto, &ScorerTally::scorer);
    for (const ScorerTally& tally : tallies_)
      *result_.add_scorers() = tally.Quality(automatic == tallies_.end() ? nullptr : &*automatic);
    if (!in_pool_.lists.empty()) result_.set_candidate_recall(in_pool_.Mean());
    if (!room_.empty()) *result_.mutable_room() = room_.Report();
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
    return std::ranges::count(tallies_, scorer, &ScorerTally::scorer) > 0;
  }
  bool WantsRanker() const { return Wants(Scorer::kAuto) || Wants(Scorer::kRanker); }

  size_t users() const { return settings_.users() == 0 ? kDefaultUsers : settings_.users(); }
  uint64_t seed() const { return settings_.seed() + result_.runs(); }

  absl::StatusOr<ServedModels> Train(const Graph& known, const Progress& progress) const {
    ServedModels models;
    if (WantsRanker()) {
      LINKREC_ASSIGN_OR_RETURN(LiveModel model, TrainAutoModel(known, 0, {.orfp = settings_.orfp()},
                                                               nullptr, progress.Step(0, 2)));
      LINKREC_RETURN_IF_ERROR(model.CatchUp(Borrowed(known)));
      models.for_auto = std::make_shared<const LiveModel>(std::move(model));
    }
    if (Wants(Scorer::kOrfp)) {
      LINKREC_ASSIGN_OR_RETURN(
          const orfp::Training training,
          orfp::Train(known, SettingsFrom(settings_.orfp()), progress.Step(1, 2, "training ORFP")));
      models.for_orfp = std::make_shared<const LiveModel>(
          v1::ModelInfo(), LearnedModel::Of(training.model.parameters()));
    }
    return models;
  }

  // The pairs are all scored before the first hidden link.
  absl::Status MeasurePairs(const Split& split, const AucTest& pairs, const View& view,
                            const Progress& progress) {
    for (size_t i = 0; i < tallies_.size(); ++i) {
      ScorerTally& tally = tallies_[i];
      const Progress step = progress.Step(i, tallies_.size());
      LINKREC_ASSIGN_OR_RETURN(Answerer answerer, Answerer::Choose(view, tally.scorer));
      answerer.adds_pi_probability = false;
      const auto score = [&](NodeId source, NodeId target) {
        return recommender_.Predict(split.known, answerer, source, {&target, 1})[0].score;
      };
      LINKREC_ASSIGN_OR_RETURN(tally.aucs.emplace_back(), pairs.Run(score, 0, step));
      if (tally.scorer == Scorer::kAuto) result_.set_auto_scorer(answerer.row().api_value);
      // The probabilities are for a tenth of the graph, which the caller's own links need not be.
      if (IsTheMeasuredRanker(tally, answerer) && !settings_.auc_only() &&
          settings_.test_links().empty())
        Calibrate(split, answerer, step.Part(1, 1));
    }
    return progress.Report(1);
  }

  bool IsTheMeasuredRanker(const ScorerTally& tally, const Answerer& answerer) const {
    return answerer.scorer == Scorer::kRanker &&
           (tally.scorer == Scorer::kAuto || !Wants(Scorer::kAuto));
  }

  absl::Status MeasureLists(const Trial& trial, View view, const Progress& progress) {
    const size_t moments = std::max<size_t>(trial.replay_steps(), 1);
    size_t made = 0;
    return trial.ForEachMoment([&](size_t moment, const std::shared_ptr<const Split>& split) {
      // The lists are shared out evenly, and those that a moment has no users for are left to the
      // next.
      const ListTest lists(*split, users() * (moment + 1) / moments - made, seed() + moment);
      if (lists.size() == 0) return progress.Report(1.0 * moment / moments);
      made += lists.size();
      view.public_graph = KnownOf(split);
      if (view.models.for_orfp != nullptr && trial.replay_steps() > 0) {
        LiveModel model = *view.models.for_orfp;
        LINKREC_RETURN_IF_ERROR(model.CatchUp(view.public_graph));
        view.models.for_orfp = std::make_shared<const LiveModel>(std::move(model));
      }
      return MeasureMoment(lists, view, progress.Step(moment, moments));
    });
  }

  // The ranker has fewer candidates for a short list. So the deep list begins with the one that
  // would be served.
  std::vector<NodeId> DeepList(const Graph& known, const Answerer& answerer, NodeId user,
                               bool follow_backs) {
    std::vector<NodeId> deep =
        recommender_.TopNodes(known, answerer, user, kListDepth, follow_backs);
    if (answerer.row().kind != ScorerKind::kRanker || length_ > kShortLength) return deep;
    std::vector<NodeId> list = recommender_.TopNodes(known, answerer, user, length_, follow_backs);
    for (const NodeId node : deep) {
      if (list.size() < deep.size() && std::ranges::count(list, node) == 0) list.push_back(node);
    }
    return list;
  }

  absl::Status MeasureMoment(const ListTest& lists, const View& view, const Progress& progress) {
    const Graph& known = *view.public_graph;
    for (size_t i = 0; i < tallies_.size(); ++i) {
      ScorerTally& tally = tallies_[i];
      LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, Answerer::Choose(view, tally.scorer));
      for (const bool follow_backs : {true, false}) {
        if (!follow_backs && known.undirected()) continue;
        const auto list_for = [&](NodeId user) {
          return DeepList(known, answerer, user, follow_backs);
        };
        LINKREC_ASSIGN_OR_RETURN(
            const BandedMetrics metrics,
            lists.Run(list_for, length_, follow_backs, 0,
                      progress.Step(2 * i + (follow_backs ? 0 : 1), 2 * tallies_.size())));
        (follow_backs ? tally.with_follow_backs : tally.without_follow_backs) += metrics;
      }
      if (IsTheMeasuredRanker(tally, answerer)) MeasurePool(lists, answerer, progress);
      if (tally.scorer == Scorer::kAuto)
        room_.Measure(recommender_, answerer, known, lists, progress.Step(i, tallies_.size()));
    }
    return progress.Report(1);
  }

  void MeasurePool(const ListTest& lists, const Answerer& answerer, const Progress& progress) {
    const NodeProfiles& profiles = *answerer.profiles;
    const size_t first = in_pool_.lists.size();
    in_pool_.lists.resize(first + lists.size());
    ParallelFor(0, lists.size(), [&](size_t i) {
      if (!progress.Report(0).ok()) return;
      const NodeId user = lists.users()[i];
      const std::span<const NodeId> wanted = lists.WantedBy(user);
      const auto neighborhood = neighborhoods_.Borrow();
      neighborhood->Walk(profiles, user, answerer.model->ranker()->attributes);
      const float held = std::ranges::count_if(
          CandidatePool(*neighborhood, CandidateFilter(profiles.graph(), user), length_),
          [&](const Candidate& one) { return std::ranges::binary_search(wanted, one.node); });
      in_pool_.lists[first + i] = {user, held / wanted.size()};
    });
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

  const v1::EvaluationSettings& settings_;
  const size_t length_;
  RoomStudy room_;
  Recommender recommender_;
  std::vector<ScorerTally> tallies_;
  // The shares of the hidden links that were among the ranker's candidates.
  Recalls in_pool_;
  Pool<Neighborhood> neighborhoods_{static_cast<size_t>(CoreCount())};
  // The bins hold sums until Finish turns them into means.
  std::array<v1::CalibrationBin, kCalibrationBins.size()> bins_;
  v1::Evaluation result_;
};

absl::StatusOr<Trial> TrialOfTestLinks(const Graph& graph, const v1::EvaluationSettings& settings) {
  Batch links;
  for (const v1::Link& link : settings.test_links())
    links.Add(link.source(), link.target(), link.has_time() ? link.time() : kNoTime);
  Trial trial = Trial::OfLinks(graph, links, settings.frozen());
  if (!HiddenTargets(trial.split(), true).sources().empty()) return trial;
  return Error(Reason::kCannotTrain,
               "settings.test_links: none joins two nodes that have {}, so no scorer could find it",
               trial.by_time() ? "links from before the first of them" : "other links");
}

}  // namespace

absl::StatusOr<v1::Evaluation> Evaluate(const Graph& graph, const v1::EvaluationSettings& settings,
                                        const Progress& progress) {
  Evaluator evaluator(settings);
  // Training hides links too. The seed is changed here so that it does not hide the same ones.
  const uint64_t seed = Random{settings.seed(), 1}();
  if (settings.test_links_size() > 0) {
    LINKREC_ASSIGN_OR_RETURN(const Trial trial, TrialOfTestLinks(graph, settings));
    LINKREC_RETURN_IF_ERROR(evaluator.Run(trial, progress));
  } else if (settings.folds() == 0) {
    LINKREC_RETURN_IF_ERROR(
        evaluator.Run(Trial::OfTenth(graph, seed, settings.frozen()), progress));
  }
  const uint32_t runs =
      settings.runs() == 0 ? settings.folds() : std::min(settings.runs(), settings.folds());
  for (uint32_t fold = 0; fold < runs; ++fold) {
    LINKREC_RETURN_IF_ERROR(
        evaluator.Run(Trial::OfFold(graph, fold, settings.folds(), seed),
                      progress.Step(fold, runs, fmt::format("fold {}", fold + 1))));
  }
  return std::move(evaluator).Finish();
}

}  // namespace linkrec

#include "core/training/ranker_training.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/recommend/ranker_lists.h"
#include "core/recommend/recommender.h"
#include "core/training/ranker/network_trainer.h"

namespace linkrec {
namespace {

// Hold-outs are used until they have hidden this many links.
constexpr double kWantedLinks = 80'000;
// These numbers of users and lists are totals over all hold-outs.
constexpr double kUsersWithLinks = 24'000;
constexpr double kUsersWithoutLinks = 8'000;
constexpr double kValidationLists = 2500;
constexpr double kMostValidationShare = 0.15;
// With fewer lists or links, the comparison of scorers would be mostly chance.
constexpr size_t kFewestValidationLists = 100;
constexpr size_t kFewestHiddenLinks = 100;

// One hold-out, with all that features are computed from.
struct Fold {
  Fold(Split hold_out, orfp::Model trained, bool by_time, int threads)
      : split(std::move(hold_out)),
        orfp(std::move(trained)),
        profiles(by_time ? std::make_shared<LinkClock>(LinkClock::Of(split.known)) : nullptr,
                 Trust::Of(split.known)) {
    std::vector<NodeId> all(split.known.node_count());
    std::iota(all.begin(), all.end(), 0);
    profiles.Update(split.known, all, threads);
    profiles.Finish(split.known);
  }

  FeatureSources sources() const { return {split.known, profiles, orfp}; }

  Split split;
  orfp::Model orfp;
  NodeProfiles profiles;
};

class RankerTrainer {
 public:
  RankerTrainer(const Split& first, size_t fold_count, bool by_time, const orfp::Settings& settings)
      : fold_count_(fold_count),
        by_time_(by_time),
        seed_(settings.seed),
        threads_(settings.threads),
        validation_share_(std::min(
            kMostValidationShare,
            kValidationLists / fold_count / HiddenTargets(first, true).sources().size())) {}

  absl::Status AddFold(Split split, orfp::Model orfp, const Progress& progress) {
    const Fold& fold = folds_.emplace_back(std::move(split), std::move(orfp), by_time_, threads_);
    const HiddenTargets hidden(fold.split, false);
    const std::vector<std::pair<NodeId, Label>> users = SampleUsers(fold.split, hidden);
    const size_t first = examples_.size();
    examples_.resize(first + users.size());
    Chunks(users.size()).InParallel(threads_, [&](size_t, size_t begin, size_t count) {
      if (!progress.Report(1.0 * begin / users.size()).ok()) return;
      const auto neighborhood = neighborhoods_.Borrow();
      for (size_t i = begin; i < begin + count; ++i) {
        const auto& [user, base] = users[i];
        Random random{seed_, folds_.size(), user};
        neighborhood->Walk(fold.split.known, fold.profiles, user);
        examples_[first + i] =
            SampleExamples(fold.sources(), *neighborhood, hidden.Of(user), base, random);
      }
    });
    return progress.Report(1);
  }

  absl::StatusOr<RankerTraining> Finish(const Graph& graph, bool with_orfp_features,
                                        const Progress& progress) {
    std::vector<ListTest> tests;
    size_t lists = 0;
    for (const Fold& fold : folds_) {
      const auto validates = [&](NodeId user) { return Validates(user); };
      lists += tests.emplace_back(fold.split, kValidationLists, seed_, validates).size();
    }
    if (lists < kFewestValidationLists) return NoRanker();

    const std::vector<int> ignored_rows =
        with_orfp_features ? std::vector<int>() : OrfpFeatureRows();
    auto ranker = std::make_shared<Ranker>();
    LINKREC_ASSIGN_OR_RETURN(
        ranker->network,
        TrainNetwork(examples_, ignored_rows, seed_, progress.Part(0, 0.8, "learning"),
                     by_time_ ? NetworkSettings::ForForecast() : NetworkSettings()));
    if (by_time_) ranker->clock = std::make_shared<const LinkClock>(LinkClock::Of(graph));
    ranker->trust = Trust::Of(graph);
    LINKREC_ASSIGN_OR_RETURN(
        auto recalls, SumRecalls(tests, ranker->network, progress.Part(0.8, 1, "validating")));

    // In a directed graph anyone can follow anyone, so spammers could exploit such a formula.
    for (const Scorer scorer : kClosedForms) {
      if (!graph.undirected() && RowOf(scorer).formula->rewards_following) recalls[scorer] = -1;
    }
    const Scorer rival = std::ranges::max(kClosedForms, {}, [&](Scorer s) { return recalls[s]; });
    const bool wins = recalls[Scorer::kRanker] > recalls[rival];
    v1::RankerReport report;
    report.set_scorer(RowOf(wins ? Scorer::kRanker : rival).api_value);
    if (wins) report.set_forecast(by_time_ ? v1::FORECAST_NEXT_TENTH : v1::FORECAST_MISSING_TENTH);
    report.set_validation_recall(recalls[Scorer::kRanker] / lists);
    report.set_best_closed_form(RowOf(rival).api_value);
    report.set_best_closed_form_recall(recalls[rival] / lists);
    report.set_validation_lists(lists);
    for (const UserExamples& user : examples_) {
      report.set_examples(report.examples() + user.labels.size());
    }
    return RankerTraining{report, wins ? ranker : nullptr};
  }

 private:
  // Returns whether the user is kept for validation. Those users are the same in every fold, and no
  // examples are taken from them.
  bool Validates(NodeId user) const { return Random{seed_, user}.Uniform() < validation_share_; }

  // True probabilities need the users without a hidden link as well as those with one. The former
  // are many and teach less, so a smaller share of them is taken, and each gets a higher weight.
  std::vector<std::pair<NodeId, Label>> SampleUsers(const Split& split,
                                                    const HiddenTargets& hidden) const {
    const Graph& known = split.known;
    const double with_links = hidden.sources().size();
    const double rate = std::min(kUsersWithLinks / fold_count_ / with_links, 1.0);
    const double other_rate =
        std::min(kUsersWithoutLinks / fold_count_ / (known.node_count() - with_links + 1), rate);
    // A window of time may hold more or less than the tenth that probabilities are for.
    const float offset = by_time_ ? std::log(10.0 * split.hidden.size() / known.link_count()) : 0;
    Random random{seed_, folds_.size()};
    std::vector<std::pair<NodeId, Label>> users;
    for (NodeId user = 0; user < known.node_count(); ++user) {
      const bool has_hidden = !hidden.Of(user).empty();
      if (random.Uniform() >= (has_hidden ? rate : other_rate) || Validates(user)) continue;
      // A user without any links had not joined yet at the time of this split.
      if (!has_hidden && !known.HasLinks(user)) continue;
      const float weight = has_hidden ? 1 : rate / other_rate;
      users.push_back({user, {.offset = offset, .weight = weight}});
    }
    return users;
  }

  // Returns the recall of the ranker and of each closed form, summed over all validation lists.
  absl::StatusOr<std::map<Scorer, double>> SumRecalls(const std::vector<ListTest>& tests,
                                                      const Network& network,
                                                      const Progress& progress) {
    std::vector<Scorer> scorers(kClosedForms.begin(), kClosedForms.end());
    scorers.push_back(Scorer::kRanker);
    Recommender recommender;
    std::map<Scorer, double> recalls;
    for (size_t run = 0; run < folds_.size() * scorers.size(); ++run) {
      const Fold& fold = folds_[run / scorers.size()];
      const Graph& known = fold.split.known;
      const Scorer scorer = scorers[run % scorers.size()];
      const auto list_for = [&](NodeId user) {
        if (scorer != Scorer::kRanker) {
          return recommender.TopNodes(known, {.scorer = scorer, .budget = WorkBudget::Quick()},
                                      user, kDefaultListLength);
        }
        const auto neighborhood = neighborhoods_.Borrow();
        neighborhood->Walk(known, fold.profiles, user);
        return NodesOf(RankerList(fold.sources(), network, *neighborhood,
                                  CandidateFilter(known, user), kDefaultListLength));
      };
      LINKREC_ASSIGN_OR_RETURN(
          const BandedMetrics metrics,
          tests[run / scorers.size()].Run(list_for, kDefaultListLength, true, threads_,
                                          progress.Step(run, folds_.size() * scorers.size())));
      recalls[scorer] += metrics.Total().recall;
    }
    return recalls;
  }

  const size_t fold_count_;
  const bool by_time_;
  const uint64_t seed_;
  const int threads_;
  const double validation_share_;

  std::deque<Fold> folds_;
  std::vector<UserExamples> examples_;
  Pool<Neighborhood> neighborhoods_{static_cast<size_t>(CoreCount())};
};

}  // namespace

RankerTraining NoRanker() {
  RankerTraining none;
  none.report.set_scorer(v1::SCORER_PI);
  return none;
}

absl::StatusOr<RankerTraining> TrainRanker(const Graph& graph, const HoldOuts& hold_outs,
                                           const Split& first, const ValidatedOrfp& first_orfp,
                                           bool with_orfp_features, const Progress& progress) {
  if (first.hidden.size() < kFewestHiddenLinks) return NoRanker();
  const size_t folds =
      std::min<size_t>(std::ceil(kWantedLinks / first.hidden.size()), hold_outs.size());
  RankerTrainer trainer(first, folds, hold_outs.by_time(), first_orfp.settings);
  const Progress gathering = progress.Part(0, 0.6, "gathering examples");
  LINKREC_RETURN_IF_ERROR(trainer.AddFold(first, first_orfp.model, gathering.Step(0, folds)));
  for (size_t fold = 1; fold < folds; ++fold) {
    const Progress step = gathering.Step(fold, folds);
    Split split = hold_outs.Get(fold);
    absl::StatusOr<orfp::Training> orfp =
        orfp::Train(split.known, first_orfp.settings, step.Part(0, 0.6));
    if (absl::IsCancelled(orfp.status())) return orfp.status();
    // ORFP can fail on one hold-out alone, if its game leaves no 0-links there.
    if (!orfp.ok()) continue;
    LINKREC_RETURN_IF_ERROR(trainer.AddFold(std::move(split), orfp->model, step.Part(0.6, 1)));
  }
  return trainer.Finish(graph, with_orfp_features, progress.Part(0.6, 1));
}

}  // namespace linkrec

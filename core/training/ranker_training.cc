#include "core/training/ranker_training.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <optional>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/evaluation/hold_outs.h"
#include "core/graph/link_times.h"
#include "core/training/ranker/attribute_choice.h"
#include "core/training/ranker/calibration_fit.h"
#include "core/training/ranker/contest.h"
#include "core/training/ranker/gathering.h"
#include "core/training/ranker/network_trainer.h"

namespace linkrec {
namespace {

// Random hold-outs are used until they have hidden this many links.
constexpr double kWantedLinks = 80'000;
// These numbers of users and lists are totals over all hold-outs, or all steps of a replay.
constexpr double kUsersWithLinks = 24'000;
constexpr double kUsersWithoutLinks = 8'000;
// Where there are attributes, or the hold-outs leave fewer than kFewestNewcomers users without any
// link, up to this many lose all their links, a twentieth of the nodes at a time.
constexpr double kNewcomers = 5000;
constexpr size_t kFewestNewcomers = 200;
constexpr size_t kNewcomerFolds = 20;
constexpr double kReplayedUsers = 45'000;
constexpr double kValidationLists = 2500;
constexpr double kMostValidationShare = 0.15;
constexpr double kOneStepValidationShare = 0.3;
// With fewer links, the comparison of scorers would be mostly chance.
constexpr size_t kFewestHiddenLinks = 100;

// Training replays at most this many steps.
constexpr size_t kReplayedSteps = 600;
// Each tenth that probabilities are fitted to costs a pass over the graph. Tenths are taken until
// those passes have this many links.
constexpr double kCalibrationLinks = 3e6;
// They have this many users with a hidden link together, and as many without one.
constexpr double kCalibrationUsers = 6000;

bool Anyone(NodeId /*user*/) { return true; }

// Returns about how much memory the examples of one user take.
double BytesOfExamples(const Graph& graph, bool timed) {
  const size_t attributes = std::min(graph.attributes().Learnable().size(), kMostLearnedAttributes);
  const double examples = (timed ? 80 : 60) + (attributes > 0 ? 30 : 0);
  return std::min<double>(graph.member_count(), examples) * sizeof(int16_t) *
         FeatureCount(timed, attributes);
}

// Returns the number of users to learn from, which is lower where memory is short. The fewest need
// less than MemoryForRanker has allowed for.
double ReplayedUsersFor(const Graph& graph, const Replay& replay) {
  double users = kReplayedUsers;
  while (users > kReplayedUsers / 8) {
    const double bytes =
        std::min<double>(users, replay.link_count()) * BytesOfExamples(graph, /*timed=*/true);
    if (CheckMemory("the ranker's examples", bytes + MemoryForRanker(graph)).ok()) break;
    users /= 2;
  }
  return users;
}

size_t LinksOfLatestTime(const Recency& recency) {
  return std::lround(recency.clock().Age(recency.links().TimeAt(0)) * recency.links().window());
}

Replay ReplayOfNewest(const Graph& graph) {
  const std::vector<Time> times = SortedTimes(graph);
  const double share = 1.0 * kReplayedSteps * Replay::StepLinks(graph) / graph.link_count();
  // The links that have the time at the boundary stay in the graph, as they may be a whole table.
  return Replay::Since(graph, times[std::max(1 - share, 0.0) * (times.size() - 1)] + 1);
}

// A ranker with other attributes may be better for members, and yet far worse for newcomers, so it
// is no rival of the new one.
const LiveModel* AsRival(const LiveModel* served, const std::vector<LearnedAttribute>& attributes) {
  if (served == nullptr || served->ranker() == nullptr) return nullptr;
  const auto name = &LearnedAttribute::name;
  return std::ranges::is_permutation(served->ranker()->attributes, attributes, {}, name, name)
             ? served
             : nullptr;
}

class RankerTrainer {
 public:
  RankerTrainer(const Graph& graph, const TrainingPlan& plan, const LiveModel* served)
      : graph_(graph),
        seed_(plan.orfp.seed()),
        threads_(plan.threads),
        attributes_(ChooseAttributes(graph, seed_)),
        served_(AsRival(served, attributes_)) {}

  // Both return nothing if there are too few links to validate on.
  absl::StatusOr<std::optional<RankerTraining>> ByReplay(const Progress& progress) const;
  absl::StatusOr<std::optional<RankerTraining>> AtRandom(const Progress& progress) const;

 private:
  // A replay meets newcomers by itself, but a random tenth of the links leaves few users without
  // any.
  absl::Status GatherNewcomers(size_t folds, Gatherer& gatherer,
                               absl::FunctionRef<bool(NodeId)> eligible,
                               const Progress& progress) const;
  absl::StatusOr<Calibration> Calibrate(const Network& network, const Graph& history,
                                        const Progress& progress) const;
  // Returns the outcome, with the served ranker in place of `trained` if the contest says so.
  RankerTraining Outcome(const Contest& contest, const Ranker& trained, uint64_t examples) const;

  const Graph& graph_;
  const uint64_t seed_;
  const int threads_;
  const std::vector<LearnedAttribute> attributes_;
  const LiveModel* const served_;
};

absl::StatusOr<std::optional<RankerTraining>> RankerTrainer::ByReplay(
    const Progress& progress) const {
  const std::optional<Graph> history = TimedHistory(graph_);
  if (!history) return std::nullopt;
  const Replay replay = ReplayOfNewest(*history);
  if (replay.link_count() < 3 * kFewestHiddenLinks) return std::nullopt;
  // Validation is on the newest steps. If there is only one, it is on some of that step's users.
  const bool has_one_step = replay.size() == 1;
  const size_t first_validated = replay.StepOfNewest(
      std::min(Replay::kMeasuredSteps * Replay::StepLinks(*history), replay.link_count() / 3),
      has_one_step ? 0 : 1);
  const auto is_held_back = [&](NodeId user) {
    return has_one_step && Random{seed_, user}.Uniform() < kOneStepValidationShare;
  };

  Gatherer gatherer(Purpose::kNextLinks, attributes_, seed_, threads_);
  const double users_a_step = ReplayedUsersFor(graph_, replay) / replay.size();
  size_t resolution = graph_.link_count();
  // These are the values before the first step that is validated on.
  size_t earlier_users = 0;
  size_t earlier_resolution = 0;
  ReplayedProfiles profiles(/*resolution=*/1, threads_);
  const Progress gathering = progress.Part(0, 0.4, "replaying");
  LINKREC_RETURN_IF_ERROR(
      replay.Run(0, [&](size_t step, const std::shared_ptr<const Split>& split) {
        if (step == first_validated) {
          earlier_users = gatherer.examples().size();
          earlier_resolution = resolution;
        }
        const NodeProfiles& now = profiles.Of(KnownOf(split));
        resolution = std::min(resolution, LinksOfLatestTime(*now.recency()));
        return gatherer.Add(
            *split, now, {.with_links = users_a_step},
            [&](NodeId user) { return !is_held_back(user); }, gathering.Step(step, replay.size()));
      }));

  // The blind network is only for validation, which needs links that it has not learned from.
  const std::span all = gatherer.examples();
  const std::array examples = {all, has_one_step ? all : all.first(earlier_users)};
  std::array<absl::StatusOr<Network>, 2> networks;
  const Progress learning = progress.Part(0.4, 0.75, "learning");
  ParallelFor(threads_, networks.size(), [&](size_t i) {
    networks[i] = TrainNetwork(examples[i], /*timed=*/true, attributes_.size(), seed_,
                               i == 0 ? learning : learning.Part(0, 0));
  });
  LINKREC_ASSIGN_OR_RETURN(Network network, std::move(networks[0]));
  Ranker trained{
      .network = std::move(network), .resolution = resolution, .attributes = attributes_};
  LINKREC_ASSIGN_OR_RETURN(network, std::move(networks[1]));
  const Ranker blind{.network = std::move(network), .attributes = attributes_};

  Contest contest(served_ == nullptr ? nullptr : served_->ranker(), threads_);
  const size_t steps = replay.size() - first_validated;
  const Progress validating = progress.Part(0.75, 0.9, "validating");
  profiles = ReplayedProfiles(has_one_step ? resolution : earlier_resolution, threads_);
  LINKREC_RETURN_IF_ERROR(
      replay.Run(first_validated, [&](size_t step, const std::shared_ptr<const Split>& split) {
        const auto [source, target] = split->hidden.front();
        const bool served_has_seen = served_ != nullptr && graph_.Out(source).Find(target) <=
                                                               served_->ranker()->learned_until;
        const ListTest test(*split, std::ceil(kValidationLists / steps), seed_ + step,
                            [&](NodeId user) { return !has_one_step || is_held_back(user); });
        return contest.Add(test, profiles.Of(KnownOf(split)), blind,
                           served_has_seen ? trained : blind,
                           validating.Step(step - first_validated, steps));
      }));
  if (contest.IsTooSmall()) return std::nullopt;
  LINKREC_ASSIGN_OR_RETURN(trained.calibration, Calibrate(trained.network, *history,
                                                          progress.Part(0.9, 1, "calibrating")));
  RankerTraining outcome = Outcome(contest, trained, PairCount(all));
  outcome.report.set_replayed(true);
  return outcome;
}

absl::StatusOr<Calibration> RankerTrainer::Calibrate(const Network& network, const Graph& history,
                                                     const Progress& progress) const {
  const HoldOuts tenths(history, seed_);
  Gatherer gatherer(Purpose::kCalibration, attributes_, seed_, threads_);
  const size_t count =
      std::min<size_t>(std::ceil(kCalibrationLinks / history.link_count()), tenths.size());
  const double users = kCalibrationUsers / count;
  for (size_t i = 0; i < count; ++i) {
    const Split split = tenths.Get(i);
    const NodeProfiles profiles(Borrowed(split.known), {/*timed=*/true, Trust::Of(split.known)},
                                threads_);
    // A window of time may hold more or less than the tenth that probabilities are for.
    const float offset = std::log(10.0 * split.hidden.size() / split.known.link_count());
    LINKREC_RETURN_IF_ERROR(
        gatherer.Add(split, profiles, {users, users, offset}, Anyone, progress.Step(i, count)));
  }
  return FitCalibration(network, gatherer.examples());
}

absl::Status RankerTrainer::GatherNewcomers(size_t folds, Gatherer& gatherer,
                                            absl::FunctionRef<bool(NodeId)> eligible,
                                            const Progress& progress) const {
  // All their links are hidden, and probabilities are for a tenth.
  const Gatherer::Users users{
      .with_links = kNewcomers / folds, .offset = std::log(10.0F), .newcomers = true};
  for (size_t fold = 0; fold < folds; ++fold) {
    const Split split = NewcomerSplit(graph_, fold, kNewcomerFolds, seed_);
    const NodeProfiles profiles(Borrowed(split.known), {.trust = Trust::Of(split.known)}, threads_);
    LINKREC_RETURN_IF_ERROR(
        gatherer.Add(split, profiles, users, eligible, progress.Step(fold, folds)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<RankerTraining>> RankerTrainer::AtRandom(
    const Progress& progress) const {
  const HoldOuts hold_outs(graph_, seed_, /*use_times=*/false);
  std::deque<Split> splits = {hold_outs.Get(0)};
  if (splits[0].hidden.size() < kFewestHiddenLinks) return std::nullopt;
  const size_t folds =
      std::min<size_t>(std::ceil(kWantedLinks / splits[0].hidden.size()), hold_outs.size());
  // The users that are kept for validation are the same in every fold, and give no examples.
  const double validation_share =
      std::min(kMostValidationShare,
               kValidationLists / folds / HiddenTargets(splits[0], true).sources().size());
  const auto validates = [&](NodeId user) {
    return Random{seed_, user}.Uniform() < validation_share;
  };

  auto gatherer = std::make_unique<Gatherer>(Purpose::kMissingLinks, attributes_, seed_, threads_);
  std::vector<NodeProfiles> profiles;
  size_t newcomers = 0;
  for (size_t fold = 0; fold < folds; ++fold) {
    if (fold > 0) splits.push_back(hold_outs.Get(fold));
    const Graph& known = splits[fold].known;
    newcomers += std::ranges::count_if(splits[fold].hidden, [&](NodePair link) {
      return !known.HasLinks(link.source) || (known.undirected() && !known.HasLinks(link.target));
    });
    profiles.emplace_back(Borrowed(known), NodeProfiles::Settings{.trust = Trust::Of(known)},
                          threads_);
    LINKREC_RETURN_IF_ERROR(gatherer->Add(
        splits[fold], profiles[fold], {kUsersWithLinks / folds, kUsersWithoutLinks / folds},
        [&](NodeId user) { return !validates(user); },
        progress.Part(0, 0.45, "gathering examples").Step(fold, folds)));
    // Only validation needs the hidden links from here on.
    std::erase_if(splits[fold].hidden, [&](NodePair link) {
      return !validates(link.source) && !(known.undirected() && validates(link.target));
    });
    splits[fold].hidden.shrink_to_fit();
  }
  if (!attributes_.empty() || newcomers < kFewestNewcomers) {
    LINKREC_RETURN_IF_ERROR(GatherNewcomers(
        std::min(2 * folds, kNewcomerFolds), *gatherer,
        [&](NodeId user) { return !validates(user); },
        progress.Part(0.45, 0.5, "gathering newcomers")));
  }
  LINKREC_ASSIGN_OR_RETURN(Network network,
                           TrainNetwork(gatherer->examples(), /*timed=*/false, attributes_.size(),
                                        seed_, progress.Part(0.5, 0.85, "learning")));
  const Ranker trained{.network = std::move(network), .attributes = attributes_};
  const uint64_t pairs = PairCount(gatherer->examples());
  gatherer.reset();

  // A ranker that needs times cannot be compared where they are ignored.
  const bool compares = served_ != nullptr && !served_->ranker()->timed();
  Contest contest(compares ? served_->ranker() : nullptr, threads_);
  for (size_t fold = 0; fold < folds; ++fold) {
    LINKREC_RETURN_IF_ERROR(contest.Add(ListTest(splits[fold], kValidationLists, seed_, validates),
                                        profiles[fold], trained, trained,
                                        progress.Part(0.85, 1, "validating").Step(fold, folds)));
  }
  if (contest.IsTooSmall()) return std::nullopt;
  return Outcome(contest, trained, pairs);
}

RankerTraining RankerTrainer::Outcome(const Contest& contest, const Ranker& trained,
                                      uint64_t examples) const {
  v1::RankerReport report = contest.Report(graph_.undirected(), !attributes_.empty());
  report.set_examples(examples);
  if (report.scorer() != v1::SCORER_RANKER) return {report};
  const bool keeps_served = contest.ServedIsClearlyBetter();
  if (keeps_served) report.set_kept_from_version(served_->info().version());
  Ranker ranker = keeps_served ? *served_->ranker() : trained;
  for (const LearnedAttribute& attribute : ranker.attributes) report.add_attributes(attribute.name);
  ranker.trust = Trust::Of(graph_);
  if (!keeps_served) ranker.learned_until = SortedTimes(graph_).back();
  report.set_forecast(ranker.timed() ? v1::FORECAST_NEXT_TENTH : v1::FORECAST_MISSING_TENTH);
  return {report, std::make_shared<const Ranker>(std::move(ranker))};
}

}  // namespace

absl::StatusOr<RankerTraining> TrainRanker(const Graph& graph, const TrainingPlan& plan,
                                           const LiveModel* served, const Progress& progress) {
  const RankerTrainer trainer(graph, plan, served);
  LINKREC_ASSIGN_OR_RETURN(std::optional<RankerTraining> training, trainer.ByReplay(progress));
  if (!training) {
    LINKREC_ASSIGN_OR_RETURN(training, trainer.AtRandom(progress));
  }
  if (!training) training.emplace().report.set_scorer(v1::SCORER_PI);
  return *std::move(training);
}

double MemoryForRanker(const Graph& graph) {
  const double nodes = graph.member_count();
  const double links = graph.link_count();
  const double folds = std::min(std::ceil(10 * kWantedLinks / (links + 1)), 10.0);
  const double users = std::min(folds * nodes, kUsersWithLinks + kUsersWithoutLinks);
  return folds * (120 * nodes + 12 * links) + users * BytesOfExamples(graph, /*timed=*/false);
}

}  // namespace linkrec

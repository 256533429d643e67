#include "core/graph/feedback.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/sort_distinct.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// The clocks of the application and of the replicas may differ by this much.
constexpr Time kClockSlack = 60;

// Something happened between these two times.
struct Moment {
  Time earliest;
  Time latest;
};

// A time at midnight may be a date, which stands for the whole day.
Moment MomentOfLink(Time time, Time now) {
  if (time == kNoTime || time >= now) return {now, now};
  return {time, time % kSecondsADay == 0 ? std::min(time + kSecondsADay - 1, now) : time};
}

// Where an impression is kept.
struct Place {
  NodeId user = kNoNode;
  History::List list;
  size_t index = 0;
};

// Visits the pair's impressions with their places, the oldest first.
void ForEachImpression(const Impressions& impressions, NodePair pair,
                       absl::FunctionRef<void(const Place&, const Impression&)> visit) {
  impressions.ForEachOfPair(pair, [&](const History::List& list, const Impression& impression) {
    const size_t index = &impression - impressions.Of(pair.source)->impressions.data();
    visit({pair.source, list, index}, impression);
  });
}

// Returns the serial number of the experiment if it is running and has that arm, and otherwise 0.
uint32_t IfCounting(const Feedback& feedback, uint32_t experiment, uint8_t arm) {
  const Experiment* running = feedback.running_experiment();
  return running != nullptr && running->serial == experiment && arm < running->arms.size()
             ? experiment
             : 0;
}

DayOutcomes& EditDay(Feedback& feedback, Time time) {
  const size_t day = time / kSecondsADay;
  feedback.days.Grow(day + 1);
  return Unshare(feedback.days.Edit(day));
}

void Count(Feedback& feedback, NodeId user, const History::List& list, const Impression& impression,
           const ShownCounts& outcome) {
  EditDay(feedback, list.shown_at).Add(list.rows, impression, outcome);
  if (IfCounting(feedback, list.experiment, list.arm) == 0) return;
  Arm& arm = feedback.EditLatestExperiment().arms[list.arm];
  History& history = feedback.impressions.Edit(user);
  if (std::exchange(history.experiment, list.experiment) != list.experiment) {
    ++arm.users;
    history.experiment_follows = 0;
  }
  arm.outcome += outcome;
  const uint64_t before = history.experiment_follows;
  const uint64_t after = history.experiment_follows += outcome.followed;
  arm.squared_follows += after * after - before * before;
}

// Credits one follow or one dismissal to the latest impression of the pairs that it fits, and takes
// it from any earlier one.
void Credit(Feedback& feedback, std::span<const NodePair> pairs, Moment moment,
            const ShownCounts& outcome) {
  const bool is_follow = outcome.followed > 0;
  Place credited;
  Place latest;
  const auto consider = [&](const Place& place, const Impression& impression) {
    if (is_follow ? impression.followed : impression.dismissed) credited = place;
    if (place.list.id >= latest.list.id &&
        moment.latest >= TimeOfList(place.list.id) - kClockSlack &&
        moment.earliest <= place.list.shown_at + feedback.policy.credit_window())
      latest = place;
  };
  for (const NodePair pair : pairs) ForEachImpression(feedback.impressions, pair, consider);
  if (latest.list.id <= credited.list.id) return;
  const auto set_credit = [&](const Place& place, bool has_it) {
    Impression& impression = feedback.impressions.Edit(place.user).impressions[place.index];
    if (is_follow) {
      impression.followed = has_it;
    } else {
      impression.dismissed = has_it;
    }
    Count(feedback, place.user, place.list, impression, has_it ? outcome : -outcome);
  };
  if (credited.user != kNoNode) set_credit(credited, false);
  set_credit(latest, true);
}

// Returns the list as the user's history has it, or else as it is to be added.
History::List EntryFor(Feedback& feedback, NodeId user, const ServedList& list, Time now) {
  if (const History* history = feedback.impressions.Of(user)) {
    const auto found = std::ranges::find(history->lists, list.id, &History::List::id);
    if (found != history->lists.end()) return *found;
  }
  return {.id = list.id,
          .shown_at = now,
          .rows = EditDay(feedback, now).RowsFor(list.source, list.screen),
          .experiment = list.experiment,
          .arm = list.arm};
}

// Whether nothing depends on the history any more.
bool IsSpent(const Feedback& feedback, const History& history, Time now) {
  return history.lists.empty() && now - TimeOfList(history.dropped) > kListTokenSeconds &&
         IfCounting(feedback, history.experiment, 0) == 0;
}

}  // namespace

const Experiment* Feedback::running_experiment() const {
  return experiments.empty() || !experiments.back()->is_running() ? nullptr
                                                                  : experiments.back().get();
}

Arrangement Feedback::arrangement() const {
  return policy.settings.Over(learned ? Arrangement{learned->discount, learned->recovery_days}
                                      : Arrangement());
}

EditCounts Feedback::Record(const Graph& graph, NodeId user, const ServedList& list, Time now) {
  const History* history = impressions.Of(user);
  if (now - TimeOfList(list.id) > kListTokenSeconds ||
      (history != nullptr && list.id <= history->dropped))
    return {.skipped = list.items.size()};
  std::vector<Impression> shown;
  for (const auto& [impression, arrival] : list.items) {
    if (graph.names().HasArrival(impression.account, arrival)) shown.push_back(impression);
  }
  if (shown.empty()) return {.skipped = list.items.size()};

  const History::List entry = EntryFor(*this, user, list, now);
  const std::vector<Impression> added = impressions.Add(user, entry, shown);
  const NeighborList& dismissed = graph.rules(RuleKind::kDismissed).From(user);
  for (const Impression& impression : added) {
    Count(*this, user, entry, impression, {.shown = 1});
    // No list has an account that was followed or dismissed then, so that has overtaken the report.
    const NodePair pair{user, impression.account};
    if (graph.HasLink(user, impression.account)) CreditFollow(graph, pair, now);
    if (const std::optional<Time> until = dismissed.Find(impression.account);
        until && !HasEnded(*until, TimeOfList(list.id)))
      CreditDismissal(pair, now);
  }
  impressions.Trim(user, now);
  return {.added = added.size(),
          .unchanged = shown.size() - added.size(),
          .skipped = list.items.size() - shown.size()};
}

bool Feedback::MayCredit(const Graph& graph, NodePair link) const {
  return impressions.ShownTo(link.target).Contains(link.source) ||
         (graph.undirected() && impressions.ShownTo(link.source).Contains(link.target));
}

void Feedback::CreditFollow(const Graph& graph, NodePair link, Time now) {
  const std::optional<Time> time = graph.Out(link.source).Find(link.target);
  if (!time) return;
  const std::array<NodePair, 2> both = {link, {link.target, link.source}};
  Credit(*this, std::span(both).first(graph.undirected() ? 2 : 1), MomentOfLink(*time, now),
         {.followed = 1});
}

void Feedback::CreditDismissal(NodePair pair, Time now) {
  Credit(*this, {&pair, 1}, {now, now}, {.dismissed = 1});
}

void Feedback::Forget(std::vector<NodeId> nodes) {
  SortDistinct(nodes);
  for (const NodeId node : nodes) impressions.ForgetUser(node);
  impressions.Settle();
  std::vector<NodeId> accounts;
  size_t room = kMostViewersAtOnce;
  for (const NodeId node : nodes) {
    const size_t viewers = impressions.ShownTo(node).size();
    if (viewers > room) continue;
    room -= viewers;
    accounts.push_back(node);
  }
  impressions.ForgetAccounts(accounts, kMostViewersAtOnce);
  impressions.Settle();
}

bool Feedback::HasExpired(NodeId node, Time now) const {
  const History* history = impressions.Of(node);
  if (history == nullptr) return false;
  return history->lists.empty() ? IsSpent(*this, *history, now)
                                : history->lists.front().HasExpired(now);
}

void Feedback::RemoveExpired(const Graph& graph, std::span<const NodeId> nodes, Time now) {
  std::vector<NodeId> deleted;
  for (const NodeId node : nodes) {
    if (node < graph.node_count() && graph.Name(node).empty()) deleted.push_back(node);
    impressions.Trim(node, now);
    const History* history = impressions.Of(node);
    if (history != nullptr && IsSpent(*this, *history, now)) impressions.ForgetUser(node);
  }
  impressions.Settle();
  SortDistinct(deleted);
  impressions.ForgetAccounts(deleted, kMostViewersAtOnce);
  impressions.Settle();
}

void Feedback::Start(Experiment experiment) {
  experiment.serial = experiments.empty() ? 1 : experiments.back()->serial + 1;
  experiments.push_back(std::make_shared<Experiment>(std::move(experiment)));
  if (experiments.size() > kMaxExperimentsKept) experiments.erase(experiments.begin());
}

absl::StatusOr<const Experiment*> LatestExperiment(const Feedback& feedback,
                                                   std::string_view name) {
  if (feedback.experiments.empty())
    return Error(Reason::kExperimentNotFound, "name: the graph has had no experiment");
  const Experiment* latest = feedback.experiments.back().get();
  if (latest->name == name) return latest;
  return Error(Reason::kExperimentNotFound, "name: the graph's latest experiment is {}, and not {}",
               Quoted(latest->name), Quoted(name));
}

}  // namespace linkrec

#include "core/training/ranker/gathering.h"

#include <algorithm>
#include <utility>

namespace linkrec {
namespace {

constexpr double kGrowthBetweenTrainings = 1.1;

}  // namespace

const NodeProfiles& ReplayedProfiles::Of(std::shared_ptr<const Graph> graph) {
  if (profiles_ && graph->link_count() < kGrowthBetweenTrainings * links_when_trusted_) {
    profiles_ = profiles_->Of(std::move(graph));
  } else {
    links_when_trusted_ = graph->link_count();
    profiles_.emplace(graph, NodeProfiles::Settings{/*timed=*/true, Trust::Of(*graph), resolution_},
                      threads_);
  }
  return *profiles_;
}

std::vector<Gatherer::Chosen> Gatherer::Choose(const Split& split, const Users& users,
                                               absl::FunctionRef<bool(NodeId)> eligible) const {
  const Graph& known = split.known;
  const HiddenTargets hidden(split, false);
  std::vector<NodeId> sources = hidden.sources();
  if (users.newcomers) std::erase_if(sources, [&](NodeId user) { return known.HasLinks(user); });
  const double rate = std::min(users.with_links / sources.size(), 1.0);
  Random random{seed_, splits_};
  std::vector<Chosen> chosen;
  for (const NodeId user : sources) {
    // Those who have yet to join are only seen if they link, so they say nothing of the chance.
    if (purpose_ == Purpose::kCalibration && !known.HasLinks(user)) continue;
    if (random.Uniform() >= rate || !eligible(user)) continue;
    const std::span<const NodeId> targets = hidden.Of(user);
    chosen.push_back({user, 1, {targets.begin(), targets.end()}});
  }
  // Users without a hidden link are many and teach less, so a smaller share of them is taken, and
  // each gets a higher weight. One without any links had not joined yet at the time of the split.
  const double other_rate =
      std::min(users.without_links / (known.node_count() - sources.size() + 1), rate);
  for (NodeId user = 0; other_rate > 0 && user < known.node_count(); ++user) {
    if (random.Uniform() < other_rate && known.HasLinks(user) && hidden.Of(user).empty() &&
        eligible(user))
      chosen.push_back({user, static_cast<float>(rate / other_rate)});
  }
  return chosen;
}

absl::Status Gatherer::Add(const Split& split, const NodeProfiles& profiles, const Users& users,
                           absl::FunctionRef<bool(NodeId)> eligible, const Progress& progress) {
  ++splits_;
  const std::vector<Chosen> chosen = Choose(split, users, eligible);
  const size_t first = examples_.size();
  examples_.resize(first + chosen.size());
  ParallelFor(threads_, chosen.size(), [&](size_t i) {
    if (!progress.Report(1.0 * i / chosen.size()).ok()) return;
    const auto& [user, weight, hidden] = chosen[i];
    Random random{seed_, splits_, user};
    const auto neighborhood = neighborhoods_.Borrow();
    neighborhood->Walk(profiles, user, attributes_);
    examples_[first + i] = SampleExamples(*neighborhood, hidden, purpose_,
                                          {.offset = users.offset, .weight = weight}, random);
  });
  return progress.Report(1);
}

}  // namespace linkrec

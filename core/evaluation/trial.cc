#include "core/evaluation/trial.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/evaluation/hold_outs.h"

namespace linkrec {

Trial Trial::OfTenth(const Graph& whole, uint64_t seed, bool frozen) {
  const Graph graph = TimedHistory(whole).value_or(whole);
  const HoldOuts hold_outs(graph, seed);
  Trial trial(whole, hold_outs.Get(0));
  trial.by_time_ = hold_outs.by_time();
  if (trial.by_time_ && !frozen) {
    const Replay& replay = trial.replay_.emplace(Replay::Since(graph, hold_outs.newest_begin()));
    trial.first_step_ = replay.StepOfNewest(Replay::kMeasuredSteps * Replay::StepLinks(graph));
  }
  return trial;
}

Trial Trial::OfFold(const Graph& graph, int fold, int folds, uint64_t seed) {
  return {graph, RandomSplit(graph, fold, folds, seed)};
}

Trial Trial::OfLinks(Graph graph, const Batch& links, bool frozen) {
  graph.Apply(links);
  std::vector<NodePair> hidden;
  std::vector<LinkEdit> removals;
  std::vector<LinkEdit> additions;
  Time begin = std::numeric_limits<Time>::max();
  for (const LinkEdit& link : links.edits) {
    NodePair pair{graph.Find(links.names.Name(link.source)),
                  graph.Find(links.names.Name(link.target))};
    if (graph.undirected() && pair.source > pair.target) std::swap(pair.source, pair.target);
    hidden.push_back(pair);
    removals.push_back(LinkEdit::Removal(pair.source, pair.target));
    additions.push_back({pair.source, pair.target, link.time});
    begin = std::min(begin, link.time);
  }
  std::ranges::sort(hidden);
  hidden.erase(std::ranges::unique(hidden).begin(), hidden.end());
  Graph rest = graph;
  rest.Apply(std::move(removals));
  if (begin == kNoTime) return {std::move(graph), {std::move(rest), std::move(hidden)}};

  // A link that the graph had already takes the time that it was given here.
  rest.Apply(std::move(additions));
  Trial trial(rest, {TimeSplit(rest, begin, begin).known, std::move(hidden)});
  trial.by_time_ = true;
  if (!frozen) trial.replay_ = Replay::Since(rest, begin);
  return trial;
}

absl::Status Trial::ForEachMoment(Replay::Visit visit) const {
  if (!replay_) return visit(0, split_);
  return replay_->Run(first_step_, [&](size_t step, const std::shared_ptr<const Split>& all) {
    Split asked = *all;
    std::erase_if(asked.hidden,
                  [&](NodePair link) { return !std::ranges::binary_search(split_->hidden, link); });
    return visit(step - first_step_, std::make_shared<const Split>(std::move(asked)));
  });
}

}  // namespace linkrec

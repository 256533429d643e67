#include "core/evaluation/replay.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"

namespace linkrec {

size_t Replay::StepLinks(const Graph& graph) {
  return std::clamp<size_t>(graph.link_count() / 1000, 1, 1000);
}

Replay Replay::Since(const Graph& graph, Time begin) {
  std::vector<LinkEdit> links;
  std::vector<LinkEdit> removals;
  graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
    if (time < begin) return true;
    links.push_back({source, target, time});
    removals.push_back(LinkEdit::Removal(source, target));
    return true;
  });
  Graph start = graph;
  start.Apply(std::move(removals));
  return {std::move(start), std::move(links), StepLinks(graph)};
}

Replay::Replay(Graph start, std::vector<LinkEdit> links, size_t step_links)
    : start_(std::move(start)), links_(std::move(links)), begins_{0} {
  std::ranges::stable_sort(links_, {}, &LinkEdit::time);
  for (size_t i = 1; i <= links_.size(); ++i) {
    if (i == links_.size() ||
        (i >= begins_.back() + step_links && links_[i].time != links_[i - 1].time))
      begins_.push_back(i);
  }
}

size_t Replay::StepOfNewest(size_t count, size_t earliest) const {
  const auto miss = [&](size_t begin) { return std::abs(1.0 * (links_.size() - begin) - count); };
  return std::ranges::min_element(begins_.begin() + earliest, begins_.end() - 1, {}, miss) -
         begins_.begin();
}

absl::Status Replay::Run(size_t first, Visit visit) const {
  Graph graph = start_;
  size_t applied = 0;
  for (size_t step = first; step < size(); ++step) {
    graph.Apply(std::vector(links_.begin() + applied, links_.begin() + begins_[step]));
    applied = begins_[step];
    Split split{graph};
    for (size_t i = applied; i < begins_[step + 1]; ++i)
      split.hidden.push_back({links_[i].source, links_[i].target});
    LINKREC_RETURN_IF_ERROR(visit(step, std::make_shared<const Split>(std::move(split))));
  }
  return absl::OkStatus();
}

}  // namespace linkrec

#include "core/recommend/candidate_filter.h"

namespace linkrec {

CandidateFilter::CandidateFilter(const Graph& graph, NodeId source,
                                 const Restrictions& restrictions)
    : graph_(graph), source_(source), restrictions_(restrictions) {
  if (const Graph* stored = restrictions.stored;
      stored != nullptr && source < stored->node_count()) {
    follows_ = &stored->Out(source);
    followers_ = &stored->In(source);
  }
  const Attributes& attributes = graph.attributes();
  const auto add = [&](const Condition& condition) {
    by_attributes_.Add(attributes, condition, restrictions.compared.value_or(source),
                       restrictions.now);
  };
  for (const Condition& condition : attributes.policy()) {
    if (condition.test == Condition::Test::kSameAsUser) add(condition);
  }
  circle_count_ = by_attributes_.size();
  for (const Condition& condition : attributes.policy()) {
    if (condition.test != Condition::Test::kSameAsUser) add(condition);
  }
  by_attributes_.AddBlockedValues(attributes, source);
  standing_count_ = by_attributes_.size();
  for (const Condition& condition : restrictions.where) add(condition);
}

bool CandidateFilter::IsOpenToSource(NodeId candidate) const {
  const auto is_in = [&](const NeighborList& seen, const NeighborList* stored) {
    return seen.Contains(candidate) ||
           (stored != nullptr && !stored->SharesAllWith(seen) && stored->Contains(candidate));
  };
  if (candidate == source_ || is_in(graph_.Out(source_), follows_)) return false;
  if (restrictions_.no_follow_backs && is_in(graph_.In(source_), followers_)) return false;
  const PairRules& unfollowed = graph_.rules(RuleKind::kUnfollowed);
  if (unfollowed.From(source_).Contains(candidate) ||
      (graph_.undirected() && unfollowed.To(source_).Contains(candidate)) ||
      graph_.rules(RuleKind::kRequested).From(source_).Contains(candidate)) {
    return false;
  }
  const std::optional<Time> until =
      graph_.rules(RuleKind::kDismissed).From(source_).Find(candidate);
  return !until || HasEnded(*until, restrictions_.now);
}

}  // namespace linkrec

#include "core/engine/list_query.h"

#include <algorithm>

namespace linkrec {
namespace {

ExplainedList Explain(const Graph& graph, const CandidateFilter& filter, NodeId source,
                      const WorkBudget& budget, std::vector<Suggestion> suggestions) {
  ExplainedList list{std::move(suggestions)};
  list.reasons.reserve(list.suggestions.size());
  for (const Suggestion& item : list.suggestions) graph.In(item.node).Prefetch();
  for (const Suggestion& item : list.suggestions) {
    list.reasons.push_back(ReasonsFor(graph, filter, source, item.node, budget));
    list.cut |= item.estimate.cut || list.reasons.back().cut;
  }
  return list;
}

// `source` is a node or kNoNode; `scored` is kNoNode also for one that only rules have named.
ExplainedList Answer(Recommender& recommender, const Graph& graph, const Answerer& answerer,
                     NodeId source, NodeId scored, const ListQuery& query) {
  const CandidateFilter filter(graph, source, query.restrictions);
  return Explain(graph, filter, source, answerer.budget,
                 query.only
                     ? recommender.Rank(graph, answerer, scored, *query.only, filter, query.length)
                     : recommender.Recommend(graph, answerer, scored, filter, query.length));
}

}  // namespace

ExplainedList RecommendTo(Recommender& recommender, const Graph& graph, const Answerer& answerer,
                          std::string_view node, const ListQuery& query) {
  NodeId source = graph.Find(node);
  if (query.seeds.empty()) {
    return Answer(recommender, graph, answerer, source, graph.FindMember(node), query);
  }
  // Private copies of the graph and the model, in which the seeds are followed, cost about as much
  // as a write, and make every scorer answer as if they were stored.
  Graph supposed = graph;
  if (source == kNoNode) source = supposed.AddNamelessNode();
  std::vector<LinkEdit> follows;
  for (const NodeId seed : query.seeds) {
    if (seed != source) follows.push_back({source, seed, query.restrictions.now});
  }
  supposed.Apply(std::move(follows));
  Answerer informed = answerer;
  if (answerer.model != nullptr) {
    informed.model = std::make_shared<const LiveModel>(answerer.model->WithNode(supposed, source));
  }
  return Answer(recommender, supposed, informed, source, source, query);
}

ExplainedList SimilarTo(Recommender& recommender, const Graph& graph, std::string_view node,
                        std::string_view viewer, size_t length, const Restrictions& restrictions) {
  // Nobody is shown on the page of someone with whom they have a block.
  const NodeId shown = graph.Find(node);
  std::vector<NodeId> excluded(restrictions.excluded.begin(), restrictions.excluded.end());
  const auto exclude = [&](NodeId other) { excluded.push_back(other); };
  exclude(shown);
  graph.rules(RuleKind::kBlocked).From(shown).ForEach(exclude);
  graph.rules(RuleKind::kBlocked).To(shown).ForEach(exclude);
  std::ranges::sort(excluded);

  const NodeId source = graph.Find(viewer);
  const CandidateFilter filter(graph, source, {.now = restrictions.now, .excluded = excluded});
  return Explain(graph, filter, source, {}, recommender.Similar(graph, shown, filter, length));
}

}  // namespace linkrec

#include "core/recommend/list_query.h"

#include <algorithm>

#include "core/recommend/viewpoint.h"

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

// Merges the nodes, which must ascend, with those of the lists into one ascending vector.
std::vector<NodeId> Merged(std::span<const NodeId> nodes,
                           std::initializer_list<const NeighborList*> lists) {
  std::vector<NodeId> merged(nodes.begin(), nodes.end());
  for (const NeighborList* list : lists) {
    const size_t sorted = merged.size();
    list->ForEach([&](NodeId node) { merged.push_back(node); });
    std::ranges::inplace_merge(merged, merged.begin() + sorted);
  }
  return merged;
}

}  // namespace

ExplainedList RecommendTo(Recommender& recommender, const View& view, const Answerer& answerer,
                          std::string_view node, const ListQuery& query) {
  const NodeId user = view.graph->Find(node);
  const Viewpoint seen(view, answerer, user,
                       {query.seeds, query.restrictions.now, query.attributes});
  const Graph& graph = seen.graph();
  Restrictions restrictions = query.restrictions;
  restrictions.stored = view.graph.get();
  const CandidateFilter filter(graph, seen.user(), restrictions);
  ExplainedList list = Explain(
      graph, filter, seen.user(), answerer.budget,
      query.only
          ? recommender.Rank(graph, seen.answerer(), seen.scored(), *query.only, filter,
                             query.length)
          : recommender.Recommend(graph, seen.answerer(), seen.scored(), filter, query.length));
  list.cut |= seen.cut();
  return list;
}

ExplainedList SimilarTo(Recommender& recommender, const View& view, std::string_view node,
                        std::string_view viewer, size_t length, const Restrictions& restrictions) {
  const Viewpoint seen(view, {}, view.graph->Find(viewer));
  const Graph& graph = seen.graph();
  // Nobody is shown on the page of someone with whom they have a block.
  const NodeId shown = graph.Find(node);
  const PairRules& blocked = graph.rules(RuleKind::kBlocked);
  const NeighborList itself = NeighborList::Of({&shown, 1});
  const std::vector<NodeId> excluded =
      Merged(restrictions.excluded, {&itself, &blocked.From(shown), &blocked.To(shown)});
  const CandidateFilter filter(graph, seen.user(),
                               {.now = restrictions.now,
                                .excluded = excluded,
                                .where = restrictions.where,
                                .compared = viewer.empty() ? shown : seen.user(),
                                .stored = view.graph.get()});
  const NodeId example =
      graph.HasBlock(seen.user(), shown) || !filter.IsInUsersCircle(shown) ? kNoNode : shown;
  return Explain(graph, filter, seen.user(), {},
                 recommender.Similar(graph, example, filter, length));
}

}  // namespace linkrec

#include "core/recommend/list_query.h"

#include <algorithm>

#include "core/recommend/candidate_pool.h"

namespace linkrec {
namespace {

ExplainedList WithReasons(const Graph& graph, const CandidateFilter& filter, NodeId source,
                          const WorkBudget& budget, std::vector<Suggestion> suggestions) {
  ExplainedList list{std::move(suggestions)};
  list.reasons.reserve(list.suggestions.size());
  for (const Suggestion& item : list.suggestions)
    graph.In(item.node).Prefetch(graph.InDegree(item.node));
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

Restrictions WithStored(Restrictions restrictions, const View& view) {
  restrictions.stored = view.graph.get();
  return restrictions;
}

const History* HistoryOf(const View& view, NodeId user) {
  return view.feedback == nullptr ? nullptr : view.feedback->impressions.Of(user);
}

}  // namespace

ListMaker::ListMaker(Recommender& recommender, const View& view, const Answerer& answerer,
                     std::string_view node, const ListQuery& query)
    : recommender_(recommender),
      query_(query),
      seen_(view, answerer, view.graph->Find(node),
            {query.seeds, query.restrictions.now, query.attributes}),
      restrictions_(WithStored(query.restrictions, view)),
      filter_(seen_.graph(), seen_.user(), restrictions_),
      discount_(HistoryOf(view, seen_.user()), query.arrangement, restrictions_.now) {}

std::vector<Suggestion> ListMaker::Best(const CandidateFilter& filter, size_t count) const {
  const size_t depth = count + discount_.sinking_count();
  // Those that sink need others to take their places.
  const size_t length =
      std::max(query_.length, std::min(query_.length + discount_.sinking_count(), kUsualLength));
  std::vector<Suggestion> list =
      query_.only ? recommender_.Rank(seen_.graph(), seen_.answerer(), seen_.scored(), *query_.only,
                                      filter, depth)
                  : recommender_.Shortlist(seen_.graph(), seen_.answerer(), seen_.scored(), filter,
                                           length, depth);
  discount_.Apply(list);
  return list;
}

std::vector<Suggestion> ListMaker::Arranged(size_t count) const {
  std::vector<Suggestion> best = Best(filter_, count);
  const double share = query_.arrangement.small_share;
  const size_t before = query_.ranks_before;
  if (SmallSlotsIn(before + count, share) == SmallSlotsIn(before, share)) {
    best.resize(std::min(best.size(), count));
    return best;
  }
  Restrictions narrowed = restrictions_;
  narrowed.only_small.emplace(query_.arrangement, restrictions_.now);
  const CandidateFilter only_small(seen_.graph(), seen_.user(), narrowed);
  return WithSmallSlots(best, Best(only_small, count), share, before, count);
}

std::vector<ServedList::Item> ItemsOf(const Graph& graph, std::span<const Suggestion> suggestions,
                                      size_t ranks_before) {
  std::vector<ServedList::Item> items;
  items.reserve(suggestions.size());
  for (const Suggestion& suggestion : suggestions) {
    auto& [impression, arrival] = items.emplace_back();
    impression.account = suggestion.node;
    impression.rank = ranks_before + items.size();
    impression.origin = static_cast<uint8_t>(suggestion.origin);
    impression.set_merit(suggestion.merit);
    arrival = graph.names().Arrival(suggestion.node);
  }
  return items;
}

ExplainedList RecommendTo(Recommender& recommender, const View& view, const Answerer& answerer,
                          std::string_view node, const ListQuery& query) {
  const ListMaker maker(recommender, view, answerer, node, query);
  const Viewpoint& seen = maker.seen();
  std::vector<Suggestion> suggestions = maker.Arranged(query.length);
  Recommender::AddPiProbabilities(seen.graph(), seen.answerer(), seen.scored(), suggestions);
  ExplainedList list = WithReasons(seen.graph(), maker.filter(), seen.user(), answerer.budget,
                                   std::move(suggestions));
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
  std::vector<Suggestion> similar = recommender.Similar(graph, example, filter, length);
  // Nothing sinks here, because what is similar does not depend on who looks.
  Discount(HistoryOf(view, seen.user()), {.discount = 0}, restrictions.now).Apply(similar);
  return WithReasons(graph, filter, seen.user(), {}, std::move(similar));
}

}  // namespace linkrec

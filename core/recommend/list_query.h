// The entry points that turn a request for a list into suggestions and their reasons. They are
// thread-safe.

#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "core/recommend/discount.h"
#include "core/recommend/reasons.h"
#include "core/recommend/recommender.h"
#include "core/recommend/viewpoint.h"

namespace linkrec {

struct ListQuery {
  size_t length = 1;
  Restrictions restrictions;
  // If this is set, the list is chosen from these nodes alone. None may appear twice.
  std::optional<std::vector<NodeId>> only;
  // The user is treated as having followed these nodes at the time `restrictions.now`.
  std::vector<NodeId> seeds;
  // The user is treated as having these; see Suppositions.
  std::vector<AttributeValues> attributes;
  Arrangement arrangement;
  // The earlier pages have had this many suggestions.
  size_t ranks_before = 0;
};

// Makes one user's lists for one query, from their Viewpoint. It is not thread-safe. The arguments
// must outlive it.
class ListMaker {
 public:
  ListMaker(Recommender& recommender, const View& view, const Answerer& answerer,
            std::string_view node, const ListQuery& query);

  const Viewpoint& seen() const { return seen_; }
  const Restrictions& restrictions() const { return restrictions_; }
  const CandidateFilter& filter() const { return filter_; }
  const Discount& discount() const { return discount_; }

  // Returns the first `count` suggestions in their final order, without pi's probability. If that
  // is more than the query's length, the rest are those that the list was chosen over.
  std::vector<Suggestion> Arranged(size_t count) const;

 private:
  // Returns at least the best `count` that the filter allows, after the discount.
  std::vector<Suggestion> Best(const CandidateFilter& filter, size_t count) const;

  Recommender& recommender_;
  const ListQuery& query_;
  const Viewpoint seen_;
  const Restrictions restrictions_;
  const CandidateFilter filter_;
  const Discount discount_;
};

// The node numbers in a list are valid in the graph of the view that it was made from.
struct ExplainedList {
  std::vector<Suggestion> suggestions;
  // reasons[i] belongs to suggestions[i].
  std::vector<Reasons> reasons;
  // Whether a work budget left out evidence or reasons.
  bool cut = false;
};

// Returns what is remembered of the suggestions if they are shown.
std::vector<ServedList::Item> ItemsOf(const Graph& graph, std::span<const Suggestion> suggestions,
                                      size_t ranks_before = 0);

// Returns the suggestions for `node`, computed from its Viewpoint. A node that is not in the graph
// gets the most followed nodes, unless the query has seeds or attributes, or names the candidates.
ExplainedList RecommendTo(Recommender& recommender, const View& view, const Answerer& answerer,
                          std::string_view node, const ListQuery& query);

// Returns the nodes most like `node`, among those that may be suggested to `viewer`. The reasons
// are the viewer's. Neither node needs to be in the graph. If `viewer` is empty, conditions compare
// candidates with `node`.
ExplainedList SimilarTo(Recommender& recommender, const View& view, std::string_view node,
                        std::string_view viewer, size_t length, const Restrictions& restrictions);

}  // namespace linkrec

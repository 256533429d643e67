// The whole way from a request for a list to its suggestions and their reasons.

#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "core/recommend/reasons.h"
#include "core/recommend/recommender.h"
#include "core/recommend/view.h"

namespace linkrec {

struct ListQuery {
  size_t length = 1;
  Restrictions restrictions;
  std::optional<std::vector<NodeId>> only;  // the nodes to choose from, each once
  std::vector<NodeId> seeds;                // taken to be followed, at `restrictions.now`
};

// Its nodes are the graph's own.
struct ExplainedList {
  std::vector<Suggestion> suggestions;
  std::vector<Reasons> reasons;  // one for each
  bool cut = false;              // whether a work budget left out evidence or reasons
};

// `node` need not be in the graph. The answer is drawn from its Viewpoint.
ExplainedList RecommendTo(Recommender& recommender, const View& view, const Answerer& answerer,
                          std::string_view node, const ListQuery& query);

// Nodes like `node`, of those that may be suggested to `viewer`, who also gets the reasons. Neither
// need be in the graph.
ExplainedList SimilarTo(Recommender& recommender, const View& view, std::string_view node,
                        std::string_view viewer, size_t length, const Restrictions& restrictions);

}  // namespace linkrec

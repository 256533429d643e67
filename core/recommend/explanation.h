// Why one account is in a user's list, or why not. The API's ExplainResponse describes the parts.

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/recommend/list_query.h"
#include "linkrec/v1/explanations.pb.h"

namespace linkrec {

struct Explanation {
  v1::Standing standing = v1::STANDING_FORBIDDEN;
  std::vector<v1::Obstacle> obstacles;
  size_t rank = 0;
  // This has the account alone, or nothing if it is forbidden.
  ExplainedList list;
  std::vector<v1::Showing> showings;
  std::vector<Influence> influences;
};

// Explains the list that RecommendTo gives for the same arguments. It is thread-safe.
Explanation Explain(Recommender& recommender, const View& view, const Answerer& answerer,
                    std::string_view node, const ListQuery& query, std::string_view candidate);

}  // namespace linkrec

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/base/limits.h"
#include "core/base/pool.h"
#include "core/base/scorer.h"
#include "core/engine/view.h"
#include "core/ranking/suggestion.h"
#include "core/similarity/two_hop_walk.h"

namespace linkrec {

struct ListOptions {
  size_t length = kDefaultListLength;  // at least 1
  bool exclude_followers = false;
};

// The scorer that answers when `asked` is asked for; never kAuto.
Scorer ChooseScorer(Scorer asked);

// Answers top-L and pair questions about any view. Nodes need not be in the graph, and `scorer`
// comes from ChooseScorer. Thread-safe.
class Recommender {
 public:
  Recommender();

  // Best first; shorter than asked only if too few nodes may be suggested.
  std::vector<Suggestion> Recommend(const View& view, Scorer scorer, std::string_view node,
                                    const ListOptions& options);

  // A node paired with itself scores 0, since that link can never exist.
  static Estimate Predict(const View& view, Scorer scorer, std::string_view source,
                          std::string_view target);

 private:
  Pool<TwoHopWalk> walks_;
};

}  // namespace linkrec

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/recommend/view.h"
#include "core/scorers/formulas/work_budget.h"
#include "core/scorers/live_model.h"
#include "core/scorers/scorer_table.h"

namespace linkrec {

// The scorer and the model that answer one request. It shares ownership of the model.
struct Answerer {
  // Resolves kAuto to the scorer that training chose, or to kPi if there is no model. Fails with
  // MODEL_NOT_FOUND if `asked` needs a model that the graph does not have.
  static absl::StatusOr<Answerer> Choose(const View& view, Scorer asked);

  // Returns that scorer in the place of kAuto, and so with its work budget and pi's probability.
  // Training's choice answers if the scorer needs a model that the graph does not have.
  static Answerer InPlaceOfAuto(const View& view, Scorer scorer);

  const ScorerRow& row() const { return RowOf(scorer); }

  // This is never kAuto.
  Scorer scorer = Scorer::kPi;
  // The model that computes the scores, or whose training chose the scorer. It is null if no model
  // has a part in the answer.
  std::shared_ptr<const LiveModel> model;
  // Whether each estimate gets pi's model_probability in place of the scorer's own.
  bool adds_pi_probability = false;
  // This bounds the closed forms and the search for reasons. The ranker has a budget of its own.
  WorkBudget budget;
  // These are the ranker's, and belong to the graph that the answers are drawn from.
  std::shared_ptr<const NodeProfiles> profiles;
};

}  // namespace linkrec

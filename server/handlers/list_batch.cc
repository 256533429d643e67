#include "server/handlers/list_batch.h"

namespace linkrec {

absl::Status ListBatch::Plan(v1::Scorer scorer, uint64_t model_version,
                             const v1::ListSettings& settings) {
  LINKREC_ASSIGN_OR_RETURN(const ListPlanner planner,
                           ListPlanner::Create(engine_, view_, scorer, model_version, settings));
  planner_.emplace(planner);
  for (size_t arm = 0; arm < planner.arm_count(); ++arm) {
    LINKREC_ASSIGN_OR_RETURN(ListPlan plan, planner.PlanOf(arm));
    queries_.emplace_back(checked_.query).arrangement = plan.arrangement;
    plans_.push_back(std::move(plan));
  }
  return absl::OkStatus();
}

ServedList ListBatch::Fill(Recommender& recommender, List& message, Metrics* metrics) const {
  const size_t arm = planner_.value().ArmOf(message.node());
  const ListPlan& plan = plans_[arm];
  const ExplainedList list =
      RecommendTo(recommender, view_, plan.answerer, message.node(), queries_[arm]);
  if (metrics != nullptr) CountList(list, *metrics);
  ServedList served = ServedListOf(*view_.graph, list, 0, screen_, &plan);
  SetPlan(plan, message);
  SetSuggestions(*view_.graph, list, message);
  message.set_list_token(tokens_.Make(message.node(), view_.revision, served));
  return served;
}

}  // namespace linkrec

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/handlers/list_messages.h"
#include "server/handlers/list_token.h"

namespace linkrec {

// Makes the lists of many users for one request, each by the plan of the user's arm. It is
// thread-safe once it has read the request. The engine and the view must outlive it.
class ListBatch {
 public:
  using List = v1::BatchRecommendResponse::List;

  ListBatch(const Engine& engine, const View& view)
      : engine_(engine), view_(view), tokens_(engine.ListKeyOf(*view.feedback), view.key) {}

  // Checks the request. This must succeed before anything else is called.
  template <typename Request>
  absl::Status Read(const Request& request) {
    LINKREC_RETURN_IF_ERROR(checked_.Read(view_, request));
    screen_ = request.screen();
    return Plan(request.scorer(), request.model_version(), request.settings());
  }

  size_t list_length() const { return checked_.query.length; }

  // Says in the response what holds for all of its lists.
  template <typename Response>
  void Describe(Response& response) const {
    response.set_revision(view_.revision);
    SetAnswerer(plans_[0].answerer, response);
    for (const ListPlan& plan : plans_) {
      if (plan.experiment != nullptr) response.set_experiment(plan.experiment->name);
    }
  }

  // Fills in the list of the node that the message names, and returns what its token carries. The
  // list is counted in `metrics`, unless that is null.
  ServedList Fill(Recommender& recommender, List& message, Metrics* metrics) const;

 private:
  absl::Status Plan(v1::Scorer scorer, uint64_t model_version, const v1::ListSettings& settings);

  const Engine& engine_;
  const View& view_;
  const ListTokens tokens_;
  ListRequest checked_;
  std::string screen_;
  std::optional<ListPlanner> planner_;
  // These have an entry for each arm.
  std::vector<ListPlan> plans_;
  std::vector<ListQuery> queries_;
};

}  // namespace linkrec

// Converts between the API's messages about lists and the recommender's own types.

#pragma once

#include <string>
#include <vector>

#include "core/recommend/list_query.h"
#include "core/recommend/shown_nodes.h"
#include "linkrec/v1/link_service.pb.h"
#include "server/handlers/list_plan.h"
#include "server/metrics/metrics.h"

namespace linkrec {

// A checked request for lists. It owns what its query points to, and so is filled in place.
struct ListRequest {
  ListRequest() = default;
  ListRequest(const ListRequest&) = delete;
  ListRequest& operator=(const ListRequest&) = delete;

  // None of these sets the query's arrangement.
  absl::Status Read(const View& view, const v1::RecommendRequest& request);
  absl::Status Read(const View& view, const v1::BatchRecommendRequest& request);
  absl::Status Read(const View& view, const v1::RecommendAllRequest& request);
  absl::Status Read(const View& view, const v1::FindSimilarRequest& request);

  // Returns the token for the page after `list`, or an empty one if there is none.
  std::string NextPageToken(const View& view, const std::string& node, const ExplainedList& list);

  ListQuery query;

 private:
  absl::Status ReadCommon(const Graph& graph, const auto& request);
  absl::Status ReadChoice(const Graph& graph, const auto& request);

  ShownNodes earlier_pages_;
  std::vector<NodeId> excluded_;
  std::vector<Condition> where_;
};

template <typename Message>
void SetEstimate(const Estimate& estimate, Message& message) {
  message.set_score(estimate.score);
  if (estimate.probability) message.set_probability(*estimate.probability);
  if (estimate.model_probability) message.set_model_probability(*estimate.model_probability);
}

// Says in the message which scorer and model have answered.
template <typename Message>
void SetAnswerer(const Answerer& answerer, Message& message) {
  message.set_scorer(answerer.row().api_value);
  message.set_model_version(SourceOf(answerer).model_version);
  if (answerer.row().gives_probability())
    message.set_forecast(answerer.model->info().ranker().forecast());
}

// Says in the message how a list was made.
template <typename Message>
void SetPlan(const ListPlan& plan, Message& message) {
  SetAnswerer(plan.answerer, message);
  if (plan.experiment == nullptr) return;
  if constexpr (requires { message.arm(); }) message.set_arm(plan.experiment->arms[plan.arm].name);
  if constexpr (requires { message.experiment(); }) message.set_experiment(plan.experiment->name);
}

void SetSuggestion(const Graph& graph, const Suggestion& suggestion, const Reasons& reasons,
                   v1::Suggestion& message);

template <typename Message>
void SetSuggestions(const Graph& graph, const ExplainedList& list, Message& message) {
  message.set_cut(list.cut);
  message.mutable_suggestions()->Reserve(list.suggestions.size());
  for (size_t i = 0; i < list.suggestions.size(); ++i)
    SetSuggestion(graph, list.suggestions[i], list.reasons[i], *message.add_suggestions());
}

void CountList(const ExplainedList& list, Metrics& metrics);

// Returns what the list's token carries. `plan` is null for a list of similar accounts.
ServedList ServedListOf(const Graph& graph, const ExplainedList& list, size_t ranks_before,
                        const std::string& screen, const ListPlan* plan);

}  // namespace linkrec

#include "server/handlers/query_handlers.h"

#include <algorithm>
#include <map>

#include "core/base/limits.h"
#include "core/recommend/explanation.h"
#include "server/handlers/list_batch.h"
#include "server/handlers/list_messages.h"
#include "server/handlers/list_stream.h"
#include "server/handlers/list_token.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

// Reads a request for one user's list into `checked`, and returns the user's plan.
absl::StatusOr<ListPlan> ReadAndPlan(const Engine& engine, const View& view,
                                     const v1::RecommendRequest& request, ListRequest& checked) {
  LINKREC_RETURN_IF_ERROR(checked.Read(view, request));
  LINKREC_ASSIGN_OR_RETURN(const ListPlanner planner,
                           ListPlanner::Create(engine, view, request.scorer(),
                                               request.model_version(), request.settings()));
  LINKREC_ASSIGN_OR_RETURN(ListPlan plan, planner.PlanOf(planner.ArmOf(request.node())));
  checked.query.arrangement = plan.arrangement;
  return plan;
}

ListTokens TokensOf(const Engine& engine, const View& view) {
  return {engine.ListKeyOf(*view.feedback), view.key};
}

absl::Status Record(Engine& engine, const std::string& graph, const View& view,
                    std::span<const ShownList> lists) {
  return engine.Write(RecordShownCommand(*GraphName(graph), view.key, lists)).status();
}

// The ranker walks once for all targets of a source, and a special viewpoint is made once.
// Otherwise each pair is work of its own.
struct Questions {
  NodeId source;
  std::vector<NodeId> targets;
  std::vector<v1::Prediction*> answers;
};

// Gives the response a prediction for each pair, and returns those that are yet to be filled in.
std::vector<Questions> QuestionsOf(const View& view, const Answerer& answerer,
                                   const v1::PredictRequest& request,
                                   v1::PredictResponse& response) {
  const Graph& graph = *view.graph;
  std::vector<Questions> groups;
  std::map<NodeId, size_t> group_of_source;
  for (const v1::Pair& pair : request.pairs()) {
    v1::Prediction* answer = response.add_predictions();
    if (pair.source() == pair.target()) {
      SetEstimate(Recommender::Impossible(answerer), *answer);
      continue;
    }
    const NodeId source = graph.FindMember(pair.source());
    const size_t group =
        answerer.row().kind == ScorerKind::kRanker || Viewpoint::IsSpecial(view, source)
            ? group_of_source.emplace(source, groups.size()).first->second
            : groups.size();
    Questions& questions =
        group < groups.size() ? groups[group] : groups.emplace_back(Questions{source});
    questions.targets.push_back(graph.FindMember(pair.target()));
    questions.answers.push_back(answer);
  }
  return groups;
}

}  // namespace

absl::Status QueryHandlers::Recommend(const v1::RecommendRequest& request,
                                      v1::RecommendResponse& response) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", request.node()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  ListRequest checked;
  LINKREC_ASSIGN_OR_RETURN(const ListPlan plan, ReadAndPlan(engine_, view, request, checked));
  const ExplainedList list =
      RecommendTo(recommender_, view, plan.answerer, request.node(), checked.query);
  CountList(list, metrics_);

  const ShownList shown{request.node(), ServedListOf(*view.graph, list, checked.query.ranks_before,
                                                     request.screen(), &plan)};
  response.set_revision(view.revision);
  SetPlan(plan, response);
  SetSuggestions(*view.graph, list, response);
  response.set_list_token(TokensOf(engine_, view).Make(shown.user, view.revision, shown.list));
  response.set_next_page_token(checked.NextPageToken(view, request.node(), list));
  return request.record() ? Record(engine_, request.graph(), view, {&shown, 1}) : absl::OkStatus();
}

absl::Status QueryHandlers::BatchRecommend(const v1::BatchRecommendRequest& request,
                                           v1::BatchRecommendResponse& response,
                                           Abandoned abandoned) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  ListBatch batch(engine_, view);
  LINKREC_RETURN_IF_ERROR(batch.Read(request));
  batch.Describe(response);

  std::vector<ShownList> shown(request.nodes_size());
  for (const std::string& node : request.nodes()) response.add_lists()->set_node(node);
  const auto fill = [&](Recommender& recommender, size_t i) {
    shown[i] = {request.nodes(i), batch.Fill(recommender, *response.mutable_lists(i), &metrics_)};
  };
  LINKREC_RETURN_IF_ERROR(scoring_.ForEach(QueueOf(request), shown.size(), abandoned, fill));
  return request.record() ? Record(engine_, request.graph(), view, shown) : absl::OkStatus();
}

absl::Status QueryHandlers::RecommendAll(const v1::RecommendAllRequest& request,
                                         Send<v1::RecommendAllResponse> send, Abandoned abandoned) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  ListBatch batch(engine_, view);
  LINKREC_RETURN_IF_ERROR(batch.Read(request));
  return StreamAllLists(*view.graph, batch, scoring_, send, abandoned);
}

absl::Status QueryHandlers::FindSimilar(const v1::FindSimilarRequest& request,
                                        v1::FindSimilarResponse& response) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", request.node()));
  if (!request.viewer().empty()) {
    LINKREC_RETURN_IF_ERROR(CheckId("viewer", request.viewer()));
  } else if (request.record()) {
    return Error(Reason::kInvalidField, "record: needs a viewer, to whom the list is shown");
  }
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  ListRequest checked;
  LINKREC_RETURN_IF_ERROR(checked.Read(view, request));
  const ExplainedList list = SimilarTo(recommender_, view, request.node(), request.viewer(),
                                       checked.query.length, checked.query.restrictions);
  response.set_revision(view.revision);
  SetSuggestions(*view.graph, list, response);
  if (request.viewer().empty()) return absl::OkStatus();

  const ShownList shown{request.viewer(),
                        ServedListOf(*view.graph, list, 0, request.screen(), nullptr)};
  response.set_list_token(TokensOf(engine_, view).Make(shown.user, view.revision, shown.list));
  return request.record() ? Record(engine_, request.graph(), view, {&shown, 1}) : absl::OkStatus();
}

absl::Status QueryHandlers::Explain(const v1::ExplainRequest& request,
                                    v1::ExplainResponse& response) {
  const v1::RecommendRequest& asked = request.list();
  LINKREC_RETURN_IF_ERROR(CheckId("node", asked.node()));
  LINKREC_RETURN_IF_ERROR(CheckId("candidate", request.candidate()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, asked));
  ListRequest checked;
  LINKREC_ASSIGN_OR_RETURN(const ListPlan plan, ReadAndPlan(engine_, view, asked, checked));
  const Explanation found = linkrec::Explain(recommender_, view, plan.answerer, asked.node(),
                                             checked.query, request.candidate());
  response.set_revision(view.revision);
  SetPlan(plan, response);
  response.set_standing(found.standing);
  response.set_rank(found.rank);
  response.mutable_obstacles()->Add(found.obstacles.begin(), found.obstacles.end());
  response.mutable_showings()->Add(found.showings.begin(), found.showings.end());
  for (const auto& [signal, effect] : found.influences) {
    v1::Influence& influence = *response.add_influences();
    influence.mutable_signal()->assign(signal);
    influence.set_effect(effect);
  }
  if (found.list.suggestions.empty()) return absl::OkStatus();
  SetSuggestion(*view.graph, found.list.suggestions[0], found.list.reasons[0],
                *response.mutable_suggestion());
  response.set_held_back(found.list.suggestions[0].estimate.held_back);
  if (found.rank == 0) response.mutable_suggestion()->clear_origin();
  return absl::OkStatus();
}

absl::Status QueryHandlers::Predict(const v1::PredictRequest& request,
                                    v1::PredictResponse& response, Abandoned abandoned) {
  LINKREC_RETURN_IF_ERROR(CheckCount("pairs", request.pairs_size(), kMaxBatchSize));
  LINKREC_RETURN_IF_ERROR(
      TakeEach("pairs", request.pairs(), [](const auto& pair) { return CheckEnds(pair); }));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const Scorer scorer, ScorerOf(request.scorer()));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer,
                           AnswererFor(engine_, view, scorer, request.model_version()));
  response.set_revision(view.revision);
  SetAnswerer(answerer, response);
  const Graph& graph = *view.graph;

  const Queue queue = QueueOf(request);
  std::vector<Questions> groups;
  LINKREC_RETURN_IF_ERROR(scoring_.ForEach(queue, 1, abandoned, [&](Recommender&, size_t) {
    groups = QuestionsOf(view, answerer, request, response);
  }));
  return scoring_.ForEach(
      queue, groups.size(), abandoned, [&](Recommender& recommender, size_t index) {
        const Questions& questions = groups[index];
        const NodeId source = questions.source;
        const Viewpoint seen(view, answerer, source);
        const auto estimates =
            recommender.Predict(seen.graph(), seen.answerer(), source, questions.targets);
        for (size_t i = 0; i < estimates.size(); ++i) {
          SetEstimate(estimates[i], *questions.answers[i]);
          questions.answers[i]->set_cut(estimates[i].cut || seen.cut());
          questions.answers[i]->set_linked(source != kNoNode &&
                                           graph.HasLink(source, questions.targets[i]));
        }
      });
}

}  // namespace linkrec

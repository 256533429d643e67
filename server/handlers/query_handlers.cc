#include "server/handlers/query_handlers.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/recommend/list_query.h"
#include "core/recommend/shown_nodes.h"
#include "core/recommend/viewpoint.h"
#include "server/handlers/attribute_messages.h"
#include "server/handlers/page_token.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

absl::StatusOr<size_t> ListLength(uint32_t limit) {
  LINKREC_RETURN_IF_ERROR(CheckAtMost("limit", limit, kMaxListLength));
  return limit == 0 ? kDefaultListLength : limit;
}

// Settles which scorer and model answer, and says so in the response.
template <typename Response>
absl::StatusOr<Answerer> AnswererFor(const View& view, v1::Scorer asked, Response& response) {
  LINKREC_ASSIGN_OR_RETURN(const Scorer scorer, ScorerOf(asked));
  LINKREC_ASSIGN_OR_RETURN(Answerer answerer, Answerer::Choose(view, scorer));
  response.set_revision(view.revision);
  response.set_scorer(answerer.row().api_value);
  if (answerer.model != nullptr) response.set_model_version(answerer.model->info().version());
  if (answerer.row().gives_probability()) {
    response.set_forecast(answerer.model->info().ranker().forecast());
  }
  return answerer;
}

v1::Origin ApiValueOf(Origin origin) {
  switch (origin) {
    case Origin::kNetwork:
      return v1::ORIGIN_NETWORK;
    case Origin::kPopular:
      return v1::ORIGIN_POPULAR;
    case Origin::kModel:
      return v1::ORIGIN_MODEL;
    case Origin::kRequested:
      return v1::ORIGIN_REQUESTED;
    case Origin::kAttributes:
      return v1::ORIGIN_ATTRIBUTES;
  }
  return v1::ORIGIN_UNSPECIFIED;
}

template <typename Message>
void SetEstimate(const Estimate& estimate, Message& message) {
  message.set_score(estimate.score);
  if (estimate.probability) message.set_probability(*estimate.probability);
  if (estimate.model_probability) message.set_model_probability(*estimate.model_probability);
}

template <typename Message>
void SetSuggestions(const Graph& graph, const ExplainedList& list, Message& message) {
  message.set_cut(list.cut);
  message.mutable_suggestions()->Reserve(list.suggestions.size());
  for (size_t i = 0; i < list.suggestions.size(); ++i) {
    const Suggestion& suggestion = list.suggestions[i];
    v1::Suggestion& out = *message.add_suggestions();
    out.mutable_candidate()->assign(graph.Name(suggestion.node));
    SetEstimate(suggestion.estimate, out);
    out.set_origin(ApiValueOf(suggestion.origin));
    const Reasons& reasons = list.reasons[i];
    out.set_followed_by_count(reasons.followed_by_count);
    for (const NodeId node : reasons.followed_by) out.add_followed_by()->assign(graph.Name(node));
    out.set_follows_you(reasons.follows_source);
    for (const auto& [attribute, text] : reasons.shared) {
      v1::SharedValue& shared = *out.add_shared();
      shared.set_attribute(attribute);
      shared.set_value(text);
      if (out.ByteSizeLong() > kMaxSuggestionBytes) out.mutable_shared()->RemoveLast();
    }
  }
}

ExplainedList Counted(ExplainedList list, Metrics& metrics) {
  metrics.CountList(list.suggestions.size(),
                    std::ranges::count(list.suggestions, Origin::kPopular, &Suggestion::origin),
                    list.cut);
  return list;
}

// The members among the ids, ascending, each once.
absl::StatusOr<std::vector<NodeId>> MembersOf(const Graph& graph, std::string_view field,
                                              const Ids& ids, size_t limit = kMaxBatchSize) {
  LINKREC_RETURN_IF_ERROR(CheckIds(field, ids, limit));
  std::vector<NodeId> nodes;
  for (const std::string& id : ids) {
    if (const NodeId node = graph.FindMember(id); node != kNoNode) nodes.push_back(node);
  }
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

absl::StatusOr<std::vector<Condition>> WhereOf(const Graph& graph, const auto& request) {
  LINKREC_ASSIGN_OR_RETURN(std::vector<Condition> where, ConditionsOf("where", request.where()));
  LINKREC_RETURN_IF_ERROR(graph.attributes().Check("where", where));
  return where;
}

absl::StatusOr<std::vector<AttributeValues>> SupposedBy(const Graph& graph,
                                                        const v1::RecommendRequest& request) {
  LINKREC_ASSIGN_OR_RETURN(std::vector<AttributeValues> all, AttributesOf(request.attributes()));
  for (size_t i = 0; i < all.size(); ++i) {
    const std::optional<AttributeKind> kind =
        all[i].empty() ? std::nullopt : std::optional(all[i].kind);
    LINKREC_RETURN_IF_ERROR(InElement(
        "attributes", i, graph.attributes().Require("name", all[i].attribute, kind).status()));
  }
  return all;
}

// What both kinds of request for lists have. The query points into `where`, and into `excluded`,
// which gets the request's exclusions added to the ascending ones that it has.
template <typename Request>
absl::StatusOr<ListQuery> QueryOf(const Graph& graph, const Request& request,
                                  const std::vector<Condition>& where,
                                  std::vector<NodeId>& excluded) {
  ListQuery query;
  LINKREC_ASSIGN_OR_RETURN(query.length, ListLength(request.limit()));
  LINKREC_ASSIGN_OR_RETURN(const auto asked, MembersOf(graph, "exclude", request.exclude()));
  std::ranges::inplace_merge(excluded, excluded.insert(excluded.end(), asked.begin(), asked.end()));
  query.restrictions = {request.no_follow_backs(), Now(), excluded, where};
  if (request.has_only()) {
    LINKREC_ASSIGN_OR_RETURN(query.only, MembersOf(graph, "only.ids", request.only().ids()));
  }
  return query;
}

// Calls work(i) for each i below `count`, on as many cores as are worth starting.
absl::Status ForEachUntilAbandoned(size_t count, Abandoned abandoned,
                                   absl::FunctionRef<void(size_t)> work) {
  constexpr size_t kPiece = 16;
  std::atomic<bool> stopped = false;
  ParallelFor(0, (count + kPiece - 1) / kPiece, [&](size_t piece) {
    if (piece > 0 && !stopped && abandoned()) stopped = true;
    for (size_t i = piece * kPiece; i < std::min((piece + 1) * kPiece, count) && !stopped; ++i)
      work(i);
  });
  return stopped ? absl::CancelledError() : absl::OkStatus();
}

}  // namespace

absl::Status QueryHandlers::Recommend(const v1::RecommendRequest& request,
                                      v1::RecommendResponse& response) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", request.node()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  // The 2 is the version of ShownNodes' encoding, so that a token of another version is refused.
  const std::string listing = "suggestions/2 " + request.node();
  LINKREC_ASSIGN_OR_RETURN(const std::string position,
                           ReadPageToken(view.key, listing, request.page_token()));
  ShownNodes shown = ShownNodes::Decode(position);
  std::vector<NodeId> excluded = shown.In(graph);
  LINKREC_ASSIGN_OR_RETURN(const auto where, WhereOf(graph, request));
  LINKREC_ASSIGN_OR_RETURN(ListQuery query, QueryOf(graph, request, where, excluded));
  LINKREC_ASSIGN_OR_RETURN(query.attributes, SupposedBy(graph, request));
  LINKREC_ASSIGN_OR_RETURN(query.seeds, MembersOf(graph, "seeds", request.seeds(), kMaxSeeds));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererFor(view, request.scorer(), response));

  const ExplainedList list =
      Counted(RecommendTo(recommender_, view, answerer, request.node(), query), metrics_);
  SetSuggestions(graph, list, response);
  for (const Suggestion& item : list.suggestions) shown.Add(graph, item.node);
  if (list.suggestions.size() == query.length && shown.size() < kMaxPagedSuggestions) {
    response.set_next_page_token(MakePageToken(view.key, listing, shown.Encode()));
  }
  return absl::OkStatus();
}

absl::Status QueryHandlers::BatchRecommend(const v1::BatchRecommendRequest& request,
                                           v1::BatchRecommendResponse& response,
                                           Abandoned abandoned) {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  std::vector<NodeId> excluded;
  LINKREC_ASSIGN_OR_RETURN(const auto where, WhereOf(graph, request));
  LINKREC_ASSIGN_OR_RETURN(const ListQuery query, QueryOf(graph, request, where, excluded));
  LINKREC_RETURN_IF_ERROR(CheckIds("nodes", request.nodes(), MaxBatchNodes(query.length)));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererFor(view, request.scorer(), response));
  for (const std::string& node : request.nodes()) response.add_lists()->set_node(node);
  return ForEachUntilAbandoned(response.lists_size(), abandoned, [&](size_t i) {
    auto& list = *response.mutable_lists(i);
    SetSuggestions(graph,
                   Counted(RecommendTo(recommender_, view, answerer, list.node(), query), metrics_),
                   list);
  });
}

absl::Status QueryHandlers::FindSimilar(const v1::FindSimilarRequest& request,
                                        v1::FindSimilarResponse& response) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", request.node()));
  if (!request.viewer().empty()) LINKREC_RETURN_IF_ERROR(CheckId("viewer", request.viewer()));
  LINKREC_ASSIGN_OR_RETURN(const size_t length, ListLength(request.limit()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  LINKREC_ASSIGN_OR_RETURN(const auto excluded, MembersOf(graph, "exclude", request.exclude()));
  LINKREC_ASSIGN_OR_RETURN(const auto where, WhereOf(graph, request));
  SetSuggestions(graph,
                 SimilarTo(recommender_, view, request.node(), request.viewer(), length,
                           {.now = Now(), .excluded = excluded, .where = where}),
                 response);
  response.set_revision(view.revision);
  return absl::OkStatus();
}

absl::Status QueryHandlers::Predict(const v1::PredictRequest& request,
                                    v1::PredictResponse& response, Abandoned abandoned) {
  LINKREC_RETURN_IF_ERROR(CheckCount("pairs", request.pairs_size(), kMaxBatchSize));
  for (int i = 0; i < request.pairs_size(); ++i) {
    LINKREC_RETURN_IF_ERROR(InElement("pairs", i, CheckEnds(request.pairs(i))));
  }
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererFor(view, request.scorer(), response));
  const Graph& graph = *view.graph;

  // The ranker walks once for all targets of a source, and a special viewpoint is made once.
  // Otherwise each pair is work of its own.
  struct Questions {
    NodeId source;
    std::vector<NodeId> targets;
    std::vector<v1::Prediction*> answers;
  };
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
  return ForEachUntilAbandoned(groups.size(), abandoned, [&](size_t index) {
    const Questions& questions = groups[index];
    const NodeId source = questions.source;
    const Viewpoint seen(view, answerer, source);
    const auto estimates =
        recommender_.Predict(seen.graph(), seen.answerer(), source, questions.targets);
    for (size_t i = 0; i < estimates.size(); ++i) {
      SetEstimate(estimates[i], *questions.answers[i]);
      questions.answers[i]->set_cut(estimates[i].cut || seen.cut());
      questions.answers[i]->set_linked(source != kNoNode &&
                                       graph.HasLink(source, questions.targets[i]));
    }
  });
}

}  // namespace linkrec

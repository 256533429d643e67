#include "server/link_handlers.h"

#include <map>

#include "absl/time/clock.h"
#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/similarity/formulas.h"
#include "server/page_token.h"
#include "server/validation.h"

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
  LINKREC_ASSIGN_OR_RETURN(Answerer answerer, Answerer::Choose(view.models, scorer));
  response.set_revision(view.revision);
  response.set_scorer(static_cast<v1::Scorer>(answerer.scorer));
  if (answerer.model != nullptr) response.set_model_version(answerer.model->info().version());
  if (answerer.scorer == Scorer::kRanker) {
    response.set_forecast(answerer.model->info().ranker().forecast());
  }
  return answerer;
}

template <typename Message>
void SetEstimate(const Estimate& estimate, Message& message) {
  message.set_score(estimate.score);
  if (estimate.probability) message.set_probability(*estimate.probability);
  if (estimate.model_probability) message.set_model_probability(*estimate.model_probability);
}

template <typename Message>
void SetSuggestions(const Graph& graph, const std::vector<Suggestion>& list, Message& message) {
  message.mutable_suggestions()->Reserve(list.size());
  for (const Suggestion& suggestion : list) {
    v1::Suggestion& out = *message.add_suggestions();
    out.mutable_candidate()->assign(graph.Name(suggestion.node));
    SetEstimate(suggestion.estimate, out);
    out.set_origin(static_cast<v1::Origin>(suggestion.origin));
  }
}

absl::Status AddMutation(const v1::Mutation& mutation, Time now, Batch& batch) {
  if (mutation.has_add()) {
    const v1::Link& link = mutation.add();
    LINKREC_RETURN_IF_ERROR(CheckLink(link));
    if (link.source() == link.target()) {
      return Error(Reason::kSelfLink, "target: {} cannot link to itself", Quoted(link.source()));
    }
    batch.Add(link.source(), link.target(), link.has_time() ? link.time() : now);
  } else if (mutation.has_remove()) {
    LINKREC_RETURN_IF_ERROR(CheckEnds(mutation.remove()));
    batch.Remove(mutation.remove().source(), mutation.remove().target());
  } else {
    return Error(Reason::kInvalidField, "action: is missing");
  }
  return absl::OkStatus();
}

absl::StatusOr<NodeId> KnownNode(const Graph& graph, const std::string& id) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", id));
  const NodeId node = graph.Find(id);
  if (node != kNoNode) return node;
  return Error(Reason::kNodeNotFound, "node: the graph has no node {}", Quoted(id));
}

}  // namespace

absl::Status LinkHandlers::Recommend(const v1::RecommendRequest& request,
                                     v1::RecommendResponse& response) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", request.node()));
  LINKREC_ASSIGN_OR_RETURN(const size_t length, ListLength(request.limit()));
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererFor(view, request.scorer(), response));
  const Graph& graph = *view.graph;
  const NodeId source = graph.Find(request.node());
  const CandidateFilter filter(graph, source, request.no_follow_backs());
  SetSuggestions(graph, recommender_.Recommend(graph, answerer, source, filter, length), response);
  return absl::OkStatus();
}

absl::Status LinkHandlers::BatchRecommend(const v1::BatchRecommendRequest& request,
                                          v1::BatchRecommendResponse& response,
                                          Abandoned abandoned) {
  LINKREC_ASSIGN_OR_RETURN(const size_t length, ListLength(request.limit()));
  LINKREC_RETURN_IF_ERROR(CheckCount("nodes", request.nodes_size(), MaxBatchNodes(length)));
  for (int i = 0; i < request.nodes_size(); ++i) {
    LINKREC_RETURN_IF_ERROR(CheckId(fmt::format("nodes[{}]", i), request.nodes(i)));
  }
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererFor(view, request.scorer(), response));
  for (const std::string& node : request.nodes()) {
    if (response.lists_size() % 16 == 15 && abandoned()) return absl::CancelledError();
    auto& list = *response.add_lists();
    list.set_node(node);
    const Graph& graph = *view.graph;
    const NodeId source = graph.Find(node);
    const CandidateFilter filter(graph, source, request.no_follow_backs());
    SetSuggestions(graph, recommender_.Recommend(graph, answerer, source, filter, length), list);
  }
  return absl::OkStatus();
}

absl::Status LinkHandlers::Predict(const v1::PredictRequest& request, v1::PredictResponse& response,
                                   Abandoned abandoned) {
  LINKREC_RETURN_IF_ERROR(CheckCount("pairs", request.pairs_size(), kMaxBatchSize));
  for (int i = 0; i < request.pairs_size(); ++i) {
    LINKREC_RETURN_IF_ERROR(InElement("pairs", i, CheckEnds(request.pairs(i))));
  }
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const Answerer answerer, AnswererFor(view, request.scorer(), response));
  const Graph& graph = *view.graph;

  // The ranker walks once for all targets of a source.
  struct Questions {
    std::vector<NodeId> targets;
    std::vector<v1::Prediction*> answers;
  };
  std::map<NodeId, Questions> by_source;
  for (const v1::Pair& pair : request.pairs()) {
    v1::Prediction* answer = response.add_predictions();
    if (pair.source() == pair.target()) {
      SetEstimate(Recommender::Impossible(answerer), *answer);
      continue;
    }
    Questions& questions = by_source[graph.Find(pair.source())];
    questions.targets.push_back(graph.Find(pair.target()));
    questions.answers.push_back(answer);
  }
  size_t sources = 0;
  for (const auto& [source, questions] : by_source) {
    if (++sources % 64 == 0 && abandoned()) return absl::CancelledError();
    const auto estimates = recommender_.Predict(graph, answerer, source, questions.targets);
    for (size_t i = 0; i < estimates.size(); ++i) {
      SetEstimate(estimates[i], *questions.answers[i]);
      questions.answers[i]->set_linked(source != kNoNode &&
                                       graph.HasLink(source, questions.targets[i]));
    }
  }
  return absl::OkStatus();
}

absl::Status LinkHandlers::WriteLinks(const v1::WriteLinksRequest& request,
                                      v1::WriteLinksResponse& response) {
  LINKREC_ASSIGN_OR_RETURN(std::string graph, GraphName(request.graph()));
  if (request.mutations().empty()) return Error(Reason::kInvalidField, "mutations: is empty");
  LINKREC_RETURN_IF_ERROR(CheckCount("mutations", request.mutations_size(), kMaxBatchSize));
  const Time now = absl::ToUnixSeconds(absl::Now());
  Batch batch;
  for (int i = 0; i < request.mutations_size(); ++i) {
    LINKREC_RETURN_IF_ERROR(
        InElement("mutations", i, AddMutation(request.mutations(i), now, batch)));
  }
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write({std::move(graph), EditLinks{std::move(batch)}}));
  response.set_revision(result.revision);
  response.set_added(result.counts.added);
  response.set_removed(result.counts.removed);
  response.set_unchanged(result.counts.unchanged);
  return absl::OkStatus();
}

absl::Status LinkHandlers::GetNode(const v1::GetNodeRequest& request,
                                   v1::GetNodeResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  LINKREC_ASSIGN_OR_RETURN(const NodeId node, KnownNode(*view.graph, request.node()));
  response.set_out_degree(view.graph->OutDegree(node));
  response.set_in_degree(view.graph->InDegree(node));
  response.set_popularity(Popularity(view.graph->InDegree(node)));
  response.set_revision(view.revision);
  return absl::OkStatus();
}

absl::Status LinkHandlers::ListLinks(const v1::ListLinksRequest& request,
                                     v1::ListLinksResponse& response) const {
  LINKREC_RETURN_IF_ERROR(CheckAtMost("page_size", request.page_size(), kMaxPageSize));
  if (!v1::Direction_IsValid(request.direction())) {
    return Error(Reason::kInvalidField, "direction: is unknown");
  }
  LINKREC_ASSIGN_OR_RETURN(const View view, PinFor(engine_, request));
  const Graph& graph = *view.graph;
  LINKREC_ASSIGN_OR_RETURN(const NodeId node, KnownNode(graph, request.node()));
  const bool incoming = request.direction() == v1::DIRECTION_IN;
  const std::string listing = fmt::format("links {} {}", incoming, node);
  LINKREC_ASSIGN_OR_RETURN(const std::string position,
                           ReadPageToken(view.key, listing, request.page_token()));

  const int page_size = request.page_size() == 0 ? kDefaultPageSize : request.page_size();
  const auto add_to_page = [&](NodeId other, Time time) {
    if (response.links_size() == page_size) {
      std::string next;
      PutVarint(next, other);
      response.set_next_page_token(MakePageToken(view.key, listing, next));
      return false;
    }
    if (incoming) {
      SetLink(graph, other, node, *graph.Out(other).Find(node), *response.add_links());
    } else {
      SetLink(graph, node, other, time, *response.add_links());
    }
    return true;
  };
  (incoming ? graph.In(node) : graph.Out(node))
      .ForEachFrom(ByteReader(position).Varint(), add_to_page);
  response.set_revision(view.revision);
  return absl::OkStatus();
}

}  // namespace linkrec

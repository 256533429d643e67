#include "core/recommend/recommender.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/recommend/closed_form_lists.h"
#include "core/recommend/orfp_lists.h"
#include "core/recommend/ranker_lists.h"
#include "core/recommend/similar_lists.h"

namespace linkrec {
namespace {

// Below any score that a trained model gives.
constexpr double kImpossibleScore = -1e9;

Answerer WithoutPiProbability(Answerer answerer) {
  answerer.adds_pi_probability = false;
  return answerer;
}

void AddPiProbability(const Graph& graph, const Answerer& answerer, NodeId source, NodeId target,
                      Estimate& estimate) {
  if (!answerer.adds_pi_probability || answerer.scorer == Scorer::kPi) return;
  const Estimate pi = ClosedFormEstimate(graph, Scorer::kPi, source, target, answerer.budget);
  estimate.model_probability = pi.model_probability;
  estimate.cut |= pi.cut;
}

}  // namespace

absl::StatusOr<Answerer> Answerer::Choose(const ServedModels& models, Scorer asked) {
  if (asked == Scorer::kOrfp) {
    if (models.for_orfp != nullptr) return Answerer{asked, models.for_orfp};
    return Error(Reason::kModelNotFound,
                 "scorer: the graph has no ORFP model yet; train one with `linkrec train orfp` or "
                 "ModelService.Train");
  }
  if (asked != Scorer::kAuto && asked != Scorer::kRanker) return Answerer{asked};
  Answerer answerer{
      .model = models.for_auto, .adds_pi_probability = true, .budget = WorkBudget::Quick()};
  if (answerer.model != nullptr) {
    answerer.scorer = static_cast<Scorer>(answerer.model->info().ranker().scorer());
  }
  if (asked == Scorer::kAuto || answerer.scorer == Scorer::kRanker) return answerer;
  return Error(Reason::kModelNotFound, "scorer: the graph has no ranker, {}",
               answerer.model == nullptr
                   ? "yet; train one with `linkrec train` or ModelService.Train"
                   : "because training found it too small for one or a formula as good; use auto");
}

Recommender::Recommender()
    : walks_(ScoringThreads()), neighborhoods_(ScoringThreads()), sums_(ScoringThreads()) {}

std::vector<Suggestion> Recommender::Recommend(const Graph& graph, const Answerer& answerer,
                                               NodeId source, const CandidateFilter& filter,
                                               size_t length) {
  std::vector<Suggestion> list;
  if (answerer.scorer == Scorer::kRanker) {
    const FeatureSources sources = answerer.model->SourcesOn(graph);
    const auto neighborhood = neighborhoods_.Borrow();
    neighborhood->Walk(graph, sources.profiles, source);
    list = RankerList(sources, answerer.model->ranker()->network, *neighborhood, filter, length);
  } else if (answerer.scorer == Scorer::kOrfp) {
    list = OrfpList(graph, answerer.model->orfp(), source, filter, length);
  } else {
    list = ClosedFormList(graph, answerer.scorer, source, filter, length, *walks_.Borrow(),
                          answerer.budget);
  }
  for (Suggestion& item : list) AddPiProbability(graph, answerer, source, item.node, item.estimate);
  return list;
}

std::vector<Suggestion> Recommender::Rank(const Graph& graph, const Answerer& answerer,
                                          NodeId source, std::vector<NodeId> candidates,
                                          const CandidateFilter& filter, size_t length) {
  std::erase_if(candidates, [&](NodeId node) { return !filter.Allows(node); });
  const std::vector<Estimate> estimates =
      Predict(graph, WithoutPiProbability(answerer), source, candidates);
  std::vector<Suggestion> list;
  list.reserve(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i)
    list.push_back({candidates[i], estimates[i], Origin::kRequested});
  std::ranges::sort(list, [&](const Suggestion& a, const Suggestion& b) {
    return a.estimate.score != b.estimate.score ? a.estimate.score > b.estimate.score
                                                : graph.MoreFollowed(a.node, b.node);
  });
  list.resize(std::min(list.size(), length));
  // One that lost may have lost by that.
  const bool cut = std::ranges::any_of(estimates, &Estimate::cut);
  for (Suggestion& item : list) item.estimate.cut = cut;
  for (Suggestion& item : list) AddPiProbability(graph, answerer, source, item.node, item.estimate);
  return list;
}

std::vector<Suggestion> Recommender::Similar(const Graph& graph, NodeId node,
                                             const CandidateFilter& filter, size_t length) {
  return SimilarList(graph, node, filter, length, *sums_.Borrow());
}

std::vector<NodeId> Recommender::TopNodes(const Graph& graph, const Answerer& answerer,
                                          NodeId source, size_t length, bool follow_backs) {
  const CandidateFilter filter(graph, source, {.no_follow_backs = !follow_backs});
  return NodesOf(Recommend(graph, WithoutPiProbability(answerer), source, filter, length));
}

std::vector<Estimate> Recommender::Predict(const Graph& graph, const Answerer& answerer,
                                           NodeId source, std::span<const NodeId> targets) {
  std::vector<Estimate> estimates;
  if (answerer.scorer == Scorer::kRanker) {
    const FeatureSources sources = answerer.model->SourcesOn(graph);
    const auto neighborhood = neighborhoods_.Borrow();
    neighborhood->Walk(graph, sources.profiles, source);
    estimates = RankerEstimates(sources, answerer.model->ranker()->network, *neighborhood, targets);
  } else {
    for (const NodeId target : targets) {
      estimates.push_back(
          answerer.scorer == Scorer::kOrfp
              ? OrfpEstimate(answerer.model->orfp(), source, target)
              : ClosedFormEstimate(graph, answerer.scorer, source, target, answerer.budget));
    }
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    AddPiProbability(graph, answerer, source, targets[i], estimates[i]);
  }
  return estimates;
}

Estimate Recommender::Impossible(const Answerer& answerer) {
  const Scorer scorer = answerer.scorer;
  Estimate estimate;
  if (scorer == Scorer::kRanker || scorer == Scorer::kOrfp) estimate.score = kImpossibleScore;
  if (scorer == Scorer::kRanker) estimate.probability = 0;
  if (answerer.adds_pi_probability || scorer == Scorer::kOrfp || scorer == Scorer::kPi ||
      scorer == Scorer::kPiAll) {
    estimate.model_probability = 0;
  }
  return estimate;
}

}  // namespace linkrec

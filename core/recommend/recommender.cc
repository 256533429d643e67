#include "core/recommend/recommender.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/recommend/candidate_pool.h"
#include "core/recommend/closed_form_lists.h"
#include "core/recommend/orfp_lists.h"
#include "core/recommend/ranker_lists.h"
#include "core/recommend/similar_lists.h"

namespace linkrec {
namespace {

// This is below any score that a trained model gives.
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

// Spammers are small too, and must not get a slot for lack of others.
void KeepSpamFromSmallSlots(const CandidateFilter& filter, std::vector<Suggestion>& list) {
  if (filter.only_small())
    std::erase_if(list, [](const Suggestion& item) { return item.estimate.held_back; });
}

}  // namespace

Recommender::Recommender()
    : walks_(ScoringThreads()), neighborhoods_(ScoringThreads()), sums_(ScoringThreads()) {}

std::vector<Suggestion> Recommender::Recommend(const Graph& graph, const Answerer& answerer,
                                               NodeId source, const CandidateFilter& filter,
                                               size_t length) {
  std::vector<Suggestion> list = Shortlist(graph, answerer, source, filter, length, length);
  AddPiProbabilities(graph, answerer, source, list);
  return list;
}

void Recommender::AddPiProbabilities(const Graph& graph, const Answerer& answerer, NodeId source,
                                     std::span<Suggestion> list) {
  for (Suggestion& item : list) AddPiProbability(graph, answerer, source, item.node, item.estimate);
}

std::vector<Suggestion> Recommender::Shortlist(const Graph& graph, const Answerer& answerer,
                                               NodeId source, const CandidateFilter& filter,
                                               size_t length, size_t depth) {
  std::vector<Suggestion> list;
  switch (answerer.row().kind) {
    case ScorerKind::kAutomatic:  // Answerer::Choose has replaced it.
      break;
    case ScorerKind::kClosedForm:
      list = ClosedFormList(graph, answerer.scorer, source, filter, depth, *walks_.Borrow(),
                            answerer.budget);
      break;
    case ScorerKind::kOrfp:
      list = OrfpList(graph, answerer.model->orfp(), source, filter, depth);
      break;
    case ScorerKind::kRanker: {
      const auto neighborhood = neighborhoods_.Borrow();
      neighborhood->Walk(*answerer.profiles, source, answerer.model->ranker()->attributes);
      list = RankerList(*answerer.model->ranker(), *neighborhood, filter, length, depth);
      break;
    }
  }
  KeepSpamFromSmallSlots(filter, list);
  return list;
}

std::vector<Suggestion> Recommender::Rank(const Graph& graph, const Answerer& answerer,
                                          NodeId source, std::vector<NodeId> candidates,
                                          const CandidateFilter& filter, size_t depth) {
  std::erase_if(candidates, [&](NodeId node) { return !filter.Allows(node); });
  const std::vector<Estimate> estimates =
      Predict(graph, WithoutPiProbability(answerer), source, candidates);
  std::vector<Suggestion> list;
  list.reserve(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i)
    list.push_back({candidates[i], estimates[i], Origin::kRequested});
  KeepSpamFromSmallSlots(filter, list);
  std::ranges::sort(list, [&](const Suggestion& a, const Suggestion& b) {
    return a.estimate.score != b.estimate.score ? a.estimate.score > b.estimate.score
                                                : graph.MoreFollowed(a.node, b.node);
  });
  list.resize(std::min(list.size(), depth));
  // A candidate may have missed the list only because the budget cut its evidence. So if any
  // estimate was cut, the whole list is marked as cut.
  const bool cut = std::ranges::any_of(estimates, &Estimate::cut);
  for (Suggestion& item : list) item.estimate.cut = cut;
  return list;
}

std::vector<Influence> Recommender::Influences(const Answerer& answerer, NodeId source,
                                               const CandidateFilter& filter, NodeId target) {
  if (answerer.row().kind != ScorerKind::kRanker) return {};
  const Ranker& ranker = *answerer.model->ranker();
  const auto neighborhood = neighborhoods_.Borrow();
  neighborhood->Walk(*answerer.profiles, source, ranker.attributes);
  std::vector<NodeId> rivals;
  for (const Candidate& candidate : CandidatePool(*neighborhood, filter, kUsualLength))
    rivals.push_back(candidate.node);
  return InfluencesOn(ranker, *neighborhood, target, rivals);
}

std::vector<Suggestion> Recommender::Similar(const Graph& graph, NodeId node,
                                             const CandidateFilter& filter, size_t length) {
  return SimilarList(graph, node, filter, length, *sums_.Borrow());
}

std::vector<NodeId> Recommender::TopNodes(const Graph& graph, const Answerer& answerer,
                                          NodeId source, size_t length, bool follow_backs) {
  const CandidateFilter filter(graph, source, {.no_follow_backs = !follow_backs});
  return NodesOf(Shortlist(graph, answerer, source, filter, length, length));
}

std::vector<Estimate> Recommender::Predict(const Graph& graph, const Answerer& answerer,
                                           NodeId source, std::span<const NodeId> targets) {
  std::vector<Estimate> estimates;
  switch (answerer.row().kind) {
    case ScorerKind::kAutomatic:  // Answerer::Choose has replaced it.
      estimates.resize(targets.size());
      break;
    case ScorerKind::kClosedForm:
      for (const NodeId target : targets) {
        estimates.push_back(
            ClosedFormEstimate(graph, answerer.scorer, source, target, answerer.budget));
      }
      break;
    case ScorerKind::kOrfp:
      for (const NodeId target : targets) {
        estimates.push_back(OrfpEstimate(answerer.model->orfp(), source, target));
      }
      break;
    case ScorerKind::kRanker: {
      const auto neighborhood = neighborhoods_.Borrow();
      neighborhood->Walk(*answerer.profiles, source, answerer.model->ranker()->attributes);
      estimates = RankerEstimates(*answerer.model->ranker(), *neighborhood, targets);
      break;
    }
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    AddPiProbability(graph, answerer, source, targets[i], estimates[i]);
  }
  return estimates;
}

Estimate Recommender::Impossible(const Answerer& answerer) {
  const ScorerRow& row = answerer.row();
  Estimate estimate;
  if (row.needs_model()) estimate.score = kImpossibleScore;
  if (row.gives_probability()) estimate.probability = 0;
  if (answerer.adds_pi_probability || row.gives_model_probability()) estimate.model_probability = 0;
  return estimate;
}

}  // namespace linkrec

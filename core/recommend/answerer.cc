#include "core/recommend/answerer.h"

#include "core/base/error.h"

namespace linkrec {
namespace {

Answerer ServersChoice(const View& view) {
  Answerer answerer{
      .model = view.models.for_auto, .adds_pi_probability = true, .budget = WorkBudget::Quick()};
  if (answerer.model == nullptr) return answerer;
  // If a later version chose a scorer that this one lacks, pi answers.
  const ScorerRow* chosen = FindScorer(answerer.model->auto_scorer());
  if (chosen != nullptr && chosen->kind != ScorerKind::kAutomatic) answerer.scorer = chosen->scorer;
  if (answerer.scorer == Scorer::kRanker)
    answerer.profiles = answerer.model->profiles()->Of(view.public_graph);
  return answerer;
}

}  // namespace

Answerer Answerer::InPlaceOfAuto(const View& view, Scorer scorer) {
  if (RowOf(scorer).kind == ScorerKind::kClosedForm)
    return {scorer, nullptr, /*adds_pi_probability=*/true, WorkBudget::Quick()};
  absl::StatusOr<Answerer> chosen = Choose(view, scorer);
  return chosen.ok() ? *std::move(chosen) : ServersChoice(view);
}

absl::StatusOr<Answerer> Answerer::Choose(const View& view, Scorer asked) {
  const ServedModels& models = view.models;
  switch (RowOf(asked).kind) {
    case ScorerKind::kAutomatic:
      break;
    case ScorerKind::kClosedForm:
      return Answerer{asked};
    case ScorerKind::kOrfp:
      if (models.for_orfp != nullptr) return Answerer{asked, models.for_orfp};
      return Error(
          Reason::kModelNotFound,
          "scorer: the graph has no ORFP model yet, or has lost nearly all that its model was "
          "trained on; train one with `linkrec train orfp` or ModelService.Train");
    case ScorerKind::kRanker:
      if (Answerer choice = ServersChoice(view); choice.scorer == asked) return choice;
      if (models.for_auto != nullptr && models.for_auto->is_outdated()) {
        return Error(Reason::kModelNotFound,
                     "scorer: the graph's ranker is from a version with other features; use auto "
                     "until it is trained again, which `linkrec train` does now");
      }
      return Error(
          Reason::kModelNotFound, "scorer: the graph has no ranker{}",
          models.for_auto == nullptr
              ? " yet, or has lost nearly all that it was trained on; train one with `linkrec "
                "train` or ModelService.Train"
              : ", because training found it too small for one or a formula as good; use auto");
  }
  return ServersChoice(view);
}

}  // namespace linkrec

#include "server/handlers/list_plan.h"

#include <algorithm>

#include "server/handlers/validation.h"

namespace linkrec {
namespace {

// A scorer that a later version has stored, and this one lacks, counts as kAuto.
Scorer ScorerOfCode(ScorerCode code) {
  return RequestedScorer(static_cast<v1::Scorer>(code)).value_or(Scorer::kAuto);
}

absl::StatusOr<Answerer> AnswererOfArm(const Engine& engine, const View& view, const Arm& arm) {
  const Scorer scorer = ScorerOfCode(arm.source.scorer);
  if (arm.source.model_version == 0) return Answerer::InPlaceOfAuto(view, scorer);
  return AnswererFor(engine, view, scorer == Scorer::kOrfp ? scorer : Scorer::kAuto,
                     arm.source.model_version);
}

}  // namespace

absl::StatusOr<ListSettings> SettingsOf(std::string_view field, const v1::ListSettings& message) {
  ListSettings settings;
  absl::Status status;
  const auto take = [&](std::string_view name, bool is_set, auto value, double least, double most,
                        auto& setting) {
    if (!is_set) return;
    setting = value;
    if (value >= least && value <= most) return;
    status.Update(Error(Reason::kInvalidField, "{}.{}: is {}, and must be from {} to {}", field,
                        name, value, least, most));
  };
  take("discount", message.has_discount(), message.discount(), 0, kMaxDiscount, settings.discount);
  take("recovery_days", message.has_recovery_days(), message.recovery_days(), 0.01, 365,
       settings.recovery_days);
  take("small_share", message.has_small_share(), message.small_share(), 0, 1, settings.small_share);
  take("small_followers", message.has_small_followers(), message.small_followers(), 0, 1'000'000,
       settings.small_followers);
  take("new_days", message.has_new_days(), message.new_days(), 0, 365, settings.new_days);
  LINKREC_RETURN_IF_ERROR(status);
  return settings;
}

absl::StatusOr<Answerer> AnswererFor(const Engine& engine, const View& view, Scorer scorer,
                                     uint64_t model_version) {
  if (model_version == 0) return Answerer::Choose(view, scorer);
  if (RowOf(scorer).kind == ScorerKind::kClosedForm) {
    return Error(Reason::kInvalidField,
                 "model_version: the scorer {} is a formula, and has no model", NameOf(scorer));
  }
  const absl::StatusOr<View> own = engine.WithModel(view, model_version);
  if (HasReason(own.status(), Reason::kModelNotFound))
    return Error(Reason::kModelNotFound, "model_{}", MessageOf(own.status()));
  LINKREC_RETURN_IF_ERROR(own.status());
  const bool is_orfp_alone = own->models.for_auto == nullptr;
  absl::StatusOr<Answerer> answerer =
      Answerer::Choose(*own, scorer == Scorer::kAuto && is_orfp_alone ? Scorer::kOrfp : scorer);
  if (answerer.ok()) return answerer;
  return Error(Reason::kModelNotFound, "model_version: model {} cannot answer as {}; use auto",
               model_version, NameOf(scorer));
}

Answerer UsualAnswerer(const View& view) {
  return Answerer::InPlaceOfAuto(view, ScorerOfCode(view.feedback->policy.scorer.value_or(0)));
}

ListSource SourceOf(const Answerer& answerer) {
  return {static_cast<ScorerCode>(answerer.row().api_value),
          answerer.model == nullptr ? 0 : answerer.model->info().version()};
}

absl::StatusOr<ListPlanner> ListPlanner::Create(const Engine& engine, const View& view,
                                                v1::Scorer scorer, uint64_t model_version,
                                                const v1::ListSettings& settings) {
  ListPlanner planner(engine, view);
  LINKREC_ASSIGN_OR_RETURN(planner.scorer_, ScorerOf(scorer));
  LINKREC_ASSIGN_OR_RETURN(planner.settings_, SettingsOf("settings", settings));
  planner.model_version_ = model_version;
  const Experiment* running = view.feedback->running_experiment();
  const auto is_overruled = [&](const Arm& arm) {
    return arm.settings.Overlaps(planner.settings_);
  };
  if (running != nullptr && planner.scorer_ == Scorer::kAuto && model_version == 0 &&
      std::ranges::none_of(running->arms, is_overruled))
    planner.experiment_ = running;
  return planner;
}

absl::StatusOr<ListPlan> ListPlanner::PlanOf(size_t arm) const {
  const Arrangement usual = settings_.Over(view_.feedback->arrangement());
  if (experiment_ != nullptr) {
    const Arm& own = experiment_->arms[arm];
    if (absl::StatusOr<Answerer> answerer = AnswererOfArm(engine_, view_, own); answerer.ok()) {
      return ListPlan{*std::move(answerer), own.settings.Over(usual), experiment_,
                      static_cast<uint8_t>(arm)};
    }
  }
  if (scorer_ == Scorer::kAuto && model_version_ == 0) return ListPlan{UsualAnswerer(view_), usual};
  LINKREC_ASSIGN_OR_RETURN(Answerer answerer, AnswererFor(engine_, view_, scorer_, model_version_));
  return ListPlan{std::move(answerer), usual};
}

}  // namespace linkrec

// Settles how a user's list is made, from the request, the running experiment and the graph's
// policy.

#pragma once

#include <string_view>

#include "core/engine/engine.h"
#include "core/recommend/answerer.h"

namespace linkrec {

// Checks the ranges. A failure names the setting after `field` and a dot.
absl::StatusOr<ListSettings> SettingsOf(std::string_view field, const v1::ListSettings& message);

// Returns that scorer with that stored model, or with the served ones for a version of 0.
absl::StatusOr<Answerer> AnswererFor(const Engine& engine, const View& view, Scorer scorer,
                                     uint64_t model_version);
// Returns what answers for kAuto under the graph's policy.
Answerer UsualAnswerer(const View& view);
ListSource SourceOf(const Answerer& answerer);

struct ListPlan {
  Answerer answerer;
  Arrangement arrangement;
  // This belongs to the view, and is null if the list is part of none.
  const Experiment* experiment = nullptr;
  uint8_t arm = 0;
};

// The plans for one request. It is immutable. The engine and the view must outlive it.
class ListPlanner {
 public:
  static absl::StatusOr<ListPlanner> Create(const Engine& engine, const View& view,
                                            v1::Scorer scorer, uint64_t model_version,
                                            const v1::ListSettings& settings);

  // A request that takes no part in an experiment has the one arm 0.
  size_t arm_count() const { return experiment_ == nullptr ? 1 : experiment_->arms.size(); }
  size_t ArmOf(std::string_view user) const {
    return experiment_ == nullptr ? 0 : experiment_->ArmOf(user);
  }

  // An arm whose model cannot answer gets the usual lists, which are no part of the experiment.
  absl::StatusOr<ListPlan> PlanOf(size_t arm) const;

 private:
  ListPlanner(const Engine& engine, const View& view) : engine_(engine), view_(view) {}

  const Engine& engine_;
  const View& view_;
  Scorer scorer_ = Scorer::kAuto;
  uint64_t model_version_ = 0;
  ListSettings settings_;
  const Experiment* experiment_ = nullptr;
};

}  // namespace linkrec

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "core/base/progress.h"
#include "core/evaluation/trial.h"
#include "core/scorers/live_model.h"
#include "core/training/plan.h"
#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

struct StudySettings {
  TrainingPlan plan;
  size_t length = 1;
  // This many lists are made for members, and as many for newcomers.
  size_t users = 1;
  uint64_t seed = 0;
  bool measures_gains = true;
};

// Puts into the result how well `model`, which was trained for `auto` on the trial's known graph,
// serves newcomers, and what each attribute adds. For that it trains a model without each
// attribute, and one without all.
//
// If the trial hides links by time, newcomers are those who have no link at a moment of asking, and
// should be offered whom they follow next. Otherwise a tenth of the nodes lose all their known
// links.
absl::Status StudyAttributes(const Trial& trial, const std::shared_ptr<const LiveModel>& model,
                             const StudySettings& settings, const Progress& progress,
                             v1::Evaluation& result);

}  // namespace linkrec

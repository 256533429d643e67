#pragma once

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/evaluation/auc.h"
#include "core/evaluation/list_metrics.h"
#include "core/training/orfp/trainer.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

struct ValidatedOrfp {
  // The settings as they were asked for, before the defaults were filled in.
  orfp::Settings settings;
  // This model was trained on the split's known links only.
  orfp::Model model;
  double auc = 0;
  double recall = 0;
};

// Trains ORFP on the known links of a split and measures it on the hidden ones. The graph and the
// split must outlive this.
class OrfpValidation {
 public:
  OrfpValidation(const Graph& whole, const Split& split, uint64_t seed);

  // Whether the split has enough hidden links and non-links to measure a model.
  bool possible() const { return auc_.possible() && lists_.size() > 0; }

  absl::StatusOr<ValidatedOrfp> Run(const orfp::Settings& settings, const Progress& progress) const;

  // Tries other values for the dimension, γ, the game and the sampling, one setting after another,
  // and keeps each value that is better for the goal. Settings that are set in `given` do not
  // change.
  absl::StatusOr<ValidatedOrfp> Tune(const v1::OrfpSettings& given, v1::Goal goal, int threads,
                                     const Progress& progress) const;

 private:
  // Fills in the whole graph's default dimension, so that a twin is of the same kind as the model
  // that it stands for.
  orfp::Settings WithDimension(orfp::Settings settings) const;

  const Graph& whole_;
  const Graph& known_;
  AucTest auc_;
  ListTest lists_;
};

}  // namespace linkrec

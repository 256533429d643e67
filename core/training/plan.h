#pragma once

#include "linkrec/v1/models.pb.h"

namespace linkrec {

// What to train. This is the one header of this folder that code which serves requests may include.
struct TrainingPlan {
  v1::OrfpSettings orfp;
  v1::Goal tune = v1::GOAL_UNSPECIFIED;
  bool orfp_only = false;
  int threads = 0;
};

}  // namespace linkrec

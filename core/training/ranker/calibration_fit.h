#pragma once

#include <span>

#include "core/scorers/ranker/calibration.h"
#include "core/scorers/ranker/network.h"
#include "core/training/ranker/training_set.h"

namespace linkrec {

// Returns the calibration of a timed network's output under which the labels are likeliest. With
// few examples it stays near the one that changes nothing but the level.
Calibration FitCalibration(const Network& network, std::span<const UserExamples> users);

}  // namespace linkrec

// Says in plain words what came of the suggestions that were shown, and what experiments found.

#pragma once

#include <string>
#include <vector>

#include "client/cli/output/output.h"
#include "linkrec/v1/feedback_service.pb.h"

namespace linkrec {

// Returns sentences on how many suggestions were shown and followed. Some must have been shown.
std::vector<std::string> SummaryOf(const v1::GetResultsResponse& results);

// Returns the rate as a percentage, or its interval, as in "3.10% to 3.52%".
std::string RateOf(const v1::Outcome& outcome);
std::string IntervalOf(const v1::Outcome& outcome);

// Returns every setting by the name of its flag. One that is not set has no value.
Record SettingsRecord(const v1::ListSettings& settings);

// Returns the arm's scorer, model and settings, as in "ranker 3, discount=0.2".
std::string MakeupOf(const v1::ArmReport& arm);

// Returns the best of the arms that were found better than the first, or the first if all others
// were found worse. It returns null if it is too early to tell.
const v1::ArmReport* WinnerOf(const v1::Experiment& experiment);

// Returns an arm's difference from the first arm with any interval, in follows a user or as a
// percentage of the first arm's figure. It is empty if there is no such difference.
std::string DifferenceOf(const v1::ArmReport& arm);
std::string RelativeDifferenceOf(const v1::Experiment& experiment, const v1::ArmReport& arm);

// Returns a sentence on each arm but the first, and then those that conclude.
std::vector<std::string> VerdictOf(const v1::Experiment& experiment);

inline constexpr char kLookAnyDay[] =
    "You may look at an experiment every day, and stop once it has a winner: its 95% intervals "
    "allow for that.";

}  // namespace linkrec

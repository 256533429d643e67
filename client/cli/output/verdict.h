// Says in plain words what an evaluation did and found.

#pragma once

#include <string>
#include <vector>

#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// Returns a few sentences on how often `auto` had a user's link in the list, against the best
// formula and against popularity. There are none unless the lists of `auto` were measured.
std::vector<std::string> VerdictOf(const v1::Evaluation& evaluation);

// Returns sentences on the lists of accounts without links, and on what each attribute adds. There
// are none for what was not measured.
std::vector<std::string> NewcomersAndAttributesOf(const v1::Evaluation& evaluation);

// Returns a sentence on which accounts count as small, and how many follows they got.
std::string SmallAccountsOf(const v1::RoomStudy& room);

// Returns how the trial's recall differs from that without kept slots, or "" if it keeps none.
std::string RecallChangeOf(const v1::RoomStudy& room, const v1::RoomTrial& trial);

// Returns a clause that says which links the evaluation hid.
std::string MethodOf(const v1::Evaluation& evaluation);

bool IsEveryone(const v1::ListQuality& group);

}  // namespace linkrec

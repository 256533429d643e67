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

// Returns a clause that says which links the evaluation hid.
std::string MethodOf(const v1::Evaluation& evaluation);

bool IsEveryone(const v1::ListQuality& group);

}  // namespace linkrec

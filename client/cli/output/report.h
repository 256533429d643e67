// An evaluation, put into words and pictures.

#pragma once

#include <string>
#include <string_view>

#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// Returns one page that needs no other file and runs no script.
std::string HtmlReport(std::string_view graph, const v1::Evaluation& evaluation);

bool HasLists(const v1::Evaluation& evaluation);
// Returns the group's range as a name, such as "all", "5-19" or "100+".
std::string BandName(const v1::ListQuality& group);

}  // namespace linkrec

// An evaluation, put into words and pictures.

#pragma once

#include <string>
#include <string_view>

#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// One page that needs nothing else, and runs no script.
std::string HtmlReport(std::string_view graph, const v1::Evaluation& evaluation);

// A sentence on what was hidden.
std::string MethodOf(const v1::Evaluation& evaluation);

bool HasLists(const v1::Evaluation& evaluation);
bool IsEveryone(const v1::ListQuality& group);
// "all", "5-19" or "100+".
std::string BandName(const v1::ListQuality& group);

}  // namespace linkrec

// How the values of attributes are shown. Scripts get Unix seconds for a time, and people a date.

#pragma once

#include "client/cli/output/output.h"
#include "linkrec/v1/attributes.pb.h"

namespace linkrec {

// Both keep every digit.
Structured ShownNumber(double number);
Structured ShownTime(double seconds);

// Texts are always a list. One number or time is a list only with `as_list`.
Structured ShownValues(const v1::Values& values, bool as_list);

}  // namespace linkrec

#pragma once

#include <string>
#include <string_view>

namespace linkrec {

// What is wrong with an id from a file, or nothing. Unless `exact`, that includes a valid id that
// looks like the damage that other programs do.
std::string FaultOfId(std::string_view id, bool exact);

}  // namespace linkrec

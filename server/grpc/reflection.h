#pragma once

#include <string>
#include <vector>

#include "server/access/gate.h"
#include "server/handlers/method.h"

namespace linkrec {

// Returns the full names of the services that the server has.
std::vector<std::string> ServiceNames();

// Returns the one method of the reflection service. gRPC's own version of that service cannot be
// put behind a token. This one answers what tools ask for: the list of services, and the file that
// has a given name or symbol. The gate must outlive the method.
Method BindReflection(Gate& gate);

}  // namespace linkrec

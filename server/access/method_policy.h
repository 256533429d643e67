#pragma once

#include <optional>
#include <string_view>

#include "server/access/admission.h"
#include "server/access/tokens.h"

namespace linkrec {

// What the gate needs to know about one method of the API.
struct MethodPolicy {
  // The method's name without its service, such as "Recommend". It is also a label of the metrics.
  std::string_view name;
  // The lowest role that may call the method, or nothing if a call needs no token.
  std::optional<Role> role;
  Queue queue;
  // If true, a replica answers the method even before it has caught up with its log.
  bool while_catching_up = false;
};

}  // namespace linkrec

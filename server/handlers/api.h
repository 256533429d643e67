#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "server/access/gate.h"
#include "server/handlers/method.h"

namespace linkrec {

// All methods of the API, each bound to its handler behind one gate. It knows no transport, so
// several fronts can share it, and with it the limits and the metrics. Thread-safe.
class Api {
 public:
  // The engine must outlive the API.
  Api(Engine& engine, ServerOptions options);
  ~Api();

  const std::vector<Method>& methods() const { return methods_; }

  // Returns the method with a full name such as "linkrec.v1.LinkService.Recommend", or null if
  // there is none.
  const Method* Find(std::string_view full_name) const;

  const ServerOptions& options() const { return options_; }
  Metrics& metrics() { return metrics_; }
  Gate& gate() { return gate_; }

 private:
  struct Handlers;

  const ServerOptions options_;
  Metrics metrics_;
  Gate gate_;
  const std::unique_ptr<Handlers> handlers_;
  const std::vector<Method> methods_;
};

}  // namespace linkrec

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/engine/engine.h"
#include "server/access/access.h"

namespace linkrec {

// The metrics for Prometheus, which docs/operations.md lists. None contains a node's id.
// Thread-safe. The engine must outlive it.
class Metrics {
 public:
  explicit Metrics(Engine& engine);
  ~Metrics();

  // Serves /metrics over HTTP, and returns the address with its real port. If tokens are needed, a
  // scraper gives one as the password of basic authentication. `access` must outlive this.
  absl::StatusOr<std::string> Expose(const std::string& listen, const Access& access);

  // Adds the series of one method, and returns the index by which CountCall knows it. All methods
  // must be added before any call is counted.
  size_t AddMethod(std::string_view name);

  void CountCall(size_t method, absl::StatusCode code, double seconds);
  void CountList(size_t suggestions, size_t popular, bool cut);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace linkrec

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace linkrec {

struct StoreReport {
  std::vector<std::string> contents;        // These are lines for people to read.
  std::vector<std::string> damaged_models;  // So are these. A server does without such models.
};

// Reads all of a store that no server is using, and changes nothing. Fails if its graphs are
// damaged.
absl::StatusOr<StoreReport> CheckStore(const std::filesystem::path& folder);

}  // namespace linkrec

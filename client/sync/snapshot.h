#pragma once

#include <optional>
#include <string>

#include "client/sync/facts.h"
#include "client/sync/requirements.h"

namespace linkrec::sync {

// Reads all mapped rows at one moment, as the messages of MakeEqual. The arguments must outlive it,
// and the connection stays in a transaction until the last message has been filled.
class Snapshot {
 public:
  Snapshot(Postgres& database, const Config& config, const Inspection& inspection,
           FactConverter& converter)
      : database_(database), config_(config), inspection_(inspection), converter_(converter) {}

  // Takes the snapshot, or else adopts the one that a new slot has exported. `settings` gets its
  // scope here, and goes into the first message.
  absl::Status Begin(v1::MakeEqualRequest::Settings settings, const std::string& exported = "");

  absl::Status Fill(v1::MakeEqualRequest& message);

 private:
  // Leaves `rows_` empty at the end of a mapping.
  absl::Status Fetch();

  Postgres& database_;
  const Config& config_;
  const Inspection& inspection_;
  FactConverter& converter_;
  std::optional<v1::MakeEqualRequest::Settings> settings_;
  size_t mapping_ = 0;
  std::optional<Rows> rows_;
  int next_row_ = 0;
};

}  // namespace linkrec::sync

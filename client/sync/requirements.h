// Checks that the database has what a config needs, and says in SQL what is missing.

#pragma once

#include <string>

#include "client/sync/schema.h"

namespace linkrec::sync {

// A schema that is fit for use.
struct Inspection {
  Schema schema;
  // This stays the same for the same config and database.
  std::string origin;
  // This stays the same as long as the stream has all changes of the mapped rows.
  std::string state;
};

// Fails with FAILED_PRECONDITION if anything is missing, and for the stream only if `for_stream`.
// Any lines of the message after its first are the SQL to run.
// Within a transaction, it keeps the tables from being truncated or altered until that ends.
absl::StatusOr<Inspection> Inspect(Postgres& database, const Config& config, bool for_stream);

}  // namespace linkrec::sync

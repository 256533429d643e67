#pragma once

#include <span>
#include <vector>

#include "client/sync/facts.h"
#include "client/sync/pgoutput.h"

namespace linkrec::sync {

// Returns the changes of the graph that the transactions stand for, in their order.
//
// A changed row alone decides the fact of its key if no other row can have that key, and the stream
// has all its values. Otherwise the key is looked up in the table. That may show a later state,
// which the transactions still to come then only repeat.
absl::StatusOr<std::vector<v1::Change>> Translate(Postgres& database, const Schema& schema,
                                                  std::span<const Transaction> transactions,
                                                  FactConverter& converter);

}  // namespace linkrec::sync

// What `linkrec sync` can do with a database and a graph.

#pragma once

#include "absl/functional/function_ref.h"
#include "client/sync/stream.h"

namespace linkrec::sync {

// Keeps the graph equal to the database, by its stream or on a schedule. It waits for either server
// to come back, and returns only with a failure that a person must mend.
absl::Status Follow(const Config& config, const Destination& destination, const Log& log);

// Takes a snapshot, and gives `make_equal` its messages. It needs no slot, and moves no source.
absl::Status CompareOnce(
    const Config& config, const Destination& destination, v1::MakeEqualRequest::Settings settings,
    const Log& log,
    absl::FunctionRef<absl::Status(Client::Filler<v1::MakeEqualRequest>)> make_equal);

// Drops the slot, and has the graph forget its source. The graph's data stays.
absl::Status StopFollowing(const Config& config, const Destination& destination, const Log& log);

}  // namespace linkrec::sync

#pragma once

#include "core/replication/nats/jetstream.h"

namespace linkrec {

// Reads a subject's messages in order, from that sequence number on, through a consumer that sends
// only as much as it is asked for.
absl::StatusOr<std::unique_ptr<Log::Reader>> ReadSubject(JetStream& jetstream,
                                                         const std::string& stream,
                                                         const std::string& subject, uint64_t from);

// Returns true unless every consumer of the stream is known to come from ReadSubject in this
// version or a later one.
absl::StatusOr<bool> HasOlderConsumers(JetStream& jetstream, const std::string& stream);

}  // namespace linkrec

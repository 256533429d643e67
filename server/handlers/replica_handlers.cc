#include "server/handlers/replica_handlers.h"

#include "core/base/error.h"
#include "core/replication/digest.h"

namespace linkrec {

absl::Status ReplicaHandlers::GetReplica(const v1::GetReplicaRequest& /*request*/,
                                         v1::GetReplicaResponse& response) const {
  const std::shared_ptr<const Catalog> catalog = engine_.catalog();
  const std::optional<ReplicaStatus> replica = engine_.replica_status();
  response.set_is_replica(replica.has_value());
  response.set_ready(!replica || replica->ready);
  response.set_revision(catalog->revision);
  response.set_log(catalog->log.identity);
  response.set_position(catalog->log.position);
  response.set_lag_entries(replica ? replica->lag_entries : 0);
  response.set_lag_seconds(replica ? replica->lag_seconds : 0);
  response.set_fault(std::string(engine_.WriteFailure().message()));
  return absl::OkStatus();
}

absl::Status ReplicaHandlers::GetDigest(const v1::GetDigestRequest& request,
                                        v1::GetDigestResponse& response,
                                        Abandoned abandoned) const {
  LINKREC_ASSIGN_OR_RETURN(const Contents contents,
                           engine_.sequencer().Checkpoint(request.checkpoint()));
  response.set_checkpoint(contents.checkpoint);
  response.set_revision(contents.catalog->revision);
  if (request.only_checkpoint()) return absl::OkStatus();
  LINKREC_ASSIGN_OR_RETURN(*response.mutable_digest(), DigestOf(contents, Until(abandoned)));
  return absl::OkStatus();
}

}  // namespace linkrec

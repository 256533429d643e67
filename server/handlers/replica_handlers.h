#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/admin_service.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// The calls of AdminService about replicas. Thread-safe.
class ReplicaHandlers {
 public:
  explicit ReplicaHandlers(Engine& engine) : engine_(engine) {}

  absl::Status GetReplica(const v1::GetReplicaRequest& request,
                          v1::GetReplicaResponse& response) const;
  absl::Status GetDigest(const v1::GetDigestRequest& request, v1::GetDigestResponse& response,
                         Abandoned abandoned) const;

 private:
  Engine& engine_;
};

}  // namespace linkrec

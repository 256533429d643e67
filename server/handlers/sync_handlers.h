#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/sync_service.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// The calls of SyncService: each handler validates, delegates and converts. Thread-safe.
class SyncHandlers {
 public:
  explicit SyncHandlers(Engine& engine) : engine_(engine) {}

  absl::Status MakeEqual(Receive<v1::MakeEqualRequest> receive, Send<v1::MakeEqualResponse> send);
  absl::Status WriteChanges(Receive<v1::WriteChangesRequest> receive,
                            v1::WriteChangesResponse& response);
  absl::Status ListSources(const v1::ListSourcesRequest& request,
                           v1::ListSourcesResponse& response) const;

 private:
  Engine& engine_;
};

}  // namespace linkrec

#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/admin_service.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// AdminService: each handler validates, delegates and converts. Thread-safe.
class AdminHandlers {
 public:
  explicit AdminHandlers(Engine& engine) : engine_(engine) {}

  absl::Status CreateGraph(const v1::CreateGraphRequest& request,
                           v1::CreateGraphResponse& response);
  absl::Status ListGraphs(const v1::ListGraphsRequest& request,
                          v1::ListGraphsResponse& response) const;
  absl::Status DeleteGraph(const v1::DeleteGraphRequest& request,
                           v1::DeleteGraphResponse& response);
  absl::Status GetStats(const v1::GetStatsRequest& request, v1::GetStatsResponse& response) const;
  absl::Status DescribeGraph(const v1::DescribeGraphRequest& request,
                             v1::DescribeGraphResponse& response, Abandoned abandoned) const;
  absl::Status SampleNodes(const v1::SampleNodesRequest& request,
                           v1::SampleNodesResponse& response) const;
  absl::Status ImportLinks(Receive<v1::ImportLinksRequest> receive,
                           v1::ImportLinksResponse& response);
  absl::Status ExportLinks(const v1::ExportLinksRequest& request,
                           Send<v1::ExportLinksResponse> send) const;

 private:
  Engine& engine_;
};

}  // namespace linkrec

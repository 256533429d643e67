#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/link_service.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// The calls of LinkService that write and list links: each handler validates, delegates and
// converts. Thread-safe.
class LinkHandlers {
 public:
  explicit LinkHandlers(Engine& engine) : engine_(engine) {}

  absl::Status WriteLinks(const v1::WriteLinksRequest& request, v1::WriteLinksResponse& response);
  absl::Status GetNode(const v1::GetNodeRequest& request, v1::GetNodeResponse& response) const;
  absl::Status ListLinks(const v1::ListLinksRequest& request,
                         v1::ListLinksResponse& response) const;

 private:
  Engine& engine_;
};

}  // namespace linkrec

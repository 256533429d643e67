#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/attribute_service.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// AttributeService: each handler validates, delegates and converts. Thread-safe.
class AttributeHandlers {
 public:
  explicit AttributeHandlers(Engine& engine) : engine_(engine) {}

  absl::Status WriteAttributes(const v1::WriteAttributesRequest& request,
                               v1::WriteAttributesResponse& response);
  absl::Status ListAttributes(const v1::ListAttributesRequest& request,
                              v1::ListAttributesResponse& response) const;
  absl::Status ExportAttributes(const v1::ExportAttributesRequest& request,
                                Send<v1::ExportAttributesResponse> send) const;
  absl::Status DefineAttribute(const v1::DefineAttributeRequest& request,
                               v1::DefineAttributeResponse& response);
  absl::Status DropAttribute(const v1::DropAttributeRequest& request,
                             v1::DropAttributeResponse& response);
  absl::Status SetPolicy(const v1::SetPolicyRequest& request, v1::SetPolicyResponse& response);

 private:
  Engine& engine_;
};

}  // namespace linkrec

#pragma once

#include <deque>
#include <string>

#include "grpcpp/impl/service_type.h"
#include "server/handlers/method.h"

namespace linkrec {

// Serves methods over gRPC. Unlike a generated service, it takes each request as bytes. A request
// is therefore parsed only after its token has been accepted, and one that is too large gets the
// API's own error instead of gRPC's RESOURCE_EXHAUSTED, which would invite a retry.
class GrpcService : public grpc::Service {
 public:
  // All methods must be added before the service is registered, and must outlive it.
  void Add(const Method& method);

 private:
  std::deque<std::string> paths_;  // gRPC keeps pointers to these.
};

}  // namespace linkrec

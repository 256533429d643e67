#pragma once

#include "absl/status/status.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// The services that the server has, by their full names.
std::vector<std::string> ServiceNames();

// gRPC's own reflection service cannot be put behind a token. This one answers what tools ask: the
// list of services, and the file of a name or a symbol.
absl::Status Reflect(Receive<grpc::reflection::v1alpha::ServerReflectionRequest> receive,
                     Send<grpc::reflection::v1alpha::ServerReflectionResponse> send);

}  // namespace linkrec

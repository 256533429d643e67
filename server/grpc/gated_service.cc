#include "server/grpc/gated_service.h"

#include "core/base/error.h"
#include "core/base/limits.h"

namespace linkrec {

absl::Status ParseRequest(const grpc::ByteBuffer& bytes, google::protobuf::MessageLite& request) {
  if (bytes.Length() > kMaxRequestBytes) {
    return Error(Reason::kLimitExceeded, "the request has {} bytes, and the limit is {} MiB",
                 bytes.Length(), kMaxRequestBytes >> 20);
  }
  // The reader only reads, whatever its signature says.
  grpc::ProtoBufferReader reader(const_cast<grpc::ByteBuffer*>(&bytes));
  if (reader.status().ok() && request.ParseFromZeroCopyStream(&reader)) return absl::OkStatus();
  return absl::InternalError(fmt::format("the request is no {}, or has a string that is not UTF-8",
                                         request.GetTypeName()));
}

void GatedService::Add(size_t method, Kind::RpcType type, grpc::internal::MethodHandler* handler) {
  paths_.push_back(fmt::format("/{}/{}", name_, kMethods[method].name));
  AddMethod(new grpc::internal::RpcServiceMethod(paths_.back().c_str(), type, handler));
}

}  // namespace linkrec

#include "server/grpc/service.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/method_handler.h"
#include "grpcpp/support/sync_stream.h"

namespace linkrec {
namespace {

using google::protobuf::Message;
using grpc::ServerContext;
using grpc::internal::RpcMethod;
using Bytes = grpc::ByteBuffer;

grpc::StatusCode GrpcCodeOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kOk:
      return grpc::OK;
    case absl::StatusCode::kCancelled:
      return grpc::CANCELLED;
    case absl::StatusCode::kInvalidArgument:
      return grpc::INVALID_ARGUMENT;
    case absl::StatusCode::kDeadlineExceeded:
      return grpc::DEADLINE_EXCEEDED;
    case absl::StatusCode::kNotFound:
      return grpc::NOT_FOUND;
    case absl::StatusCode::kAlreadyExists:
      return grpc::ALREADY_EXISTS;
    case absl::StatusCode::kPermissionDenied:
      return grpc::PERMISSION_DENIED;
    case absl::StatusCode::kResourceExhausted:
      return grpc::RESOURCE_EXHAUSTED;
    case absl::StatusCode::kFailedPrecondition:
      return grpc::FAILED_PRECONDITION;
    case absl::StatusCode::kAborted:
      return grpc::ABORTED;
    case absl::StatusCode::kOutOfRange:
      return grpc::OUT_OF_RANGE;
    case absl::StatusCode::kUnimplemented:
      return grpc::UNIMPLEMENTED;
    case absl::StatusCode::kInternal:
      return grpc::INTERNAL;
    case absl::StatusCode::kUnavailable:
      return grpc::UNAVAILABLE;
    case absl::StatusCode::kDataLoss:
      return grpc::DATA_LOSS;
    case absl::StatusCode::kUnauthenticated:
      return grpc::UNAUTHENTICATED;
    default:
      return grpc::UNKNOWN;
  }
}

// Each side of a call is either one message or a stream, so two of these pointers are null.
struct Sides {
  const Bytes* request = nullptr;
  grpc::internal::ReaderInterface<Bytes>* request_stream = nullptr;
  Bytes* response = nullptr;
  grpc::internal::WriterInterface<Bytes>* response_stream = nullptr;
};

class GrpcCall final : public Call {
 public:
  GrpcCall(ServerContext& context, const Sides& sides) : context_(context), sides_(sides) {}

  std::string_view Token() const override {
    const auto header = context_.client_metadata().find("authorization");
    if (header == context_.client_metadata().end()) return "";
    return BearerToken({header->second.data(), header->second.size()});
  }
  std::string Peer() const override { return context_.peer(); }
  std::chrono::system_clock::time_point Deadline() const override { return context_.deadline(); }
  bool IsCancelled() const override { return context_.IsCancelled(); }
  void Cancel() override { context_.TryCancel(); }
  void AddTrailer(const std::string& name, const std::string& value) override {
    context_.AddTrailingMetadata(name, value);
  }

  bool ReadRequest() override {
    received_.Clear();
    return sides_.request_stream->Read(&received_);
  }

  absl::Status ParseRequest(Message& request) override {
    const Bytes& bytes = sides_.request != nullptr ? *sides_.request : received_;
    if (bytes.Length() > kMaxRequestBytes) {
      return Error(Reason::kLimitExceeded, "the request has {} bytes, and the limit is {} MiB",
                   bytes.Length(), kMaxRequestBytes >> 20);
    }
    // The reader does not change the bytes, although its signature would allow that.
    grpc::ProtoBufferReader reader(const_cast<Bytes*>(&bytes));
    if (reader.status().ok() && request.ParseFromZeroCopyStream(&reader)) return absl::OkStatus();
    return absl::InternalError(fmt::format(
        "the request is no {}, or has a string that is not UTF-8", request.GetTypeName()));
  }

  bool WriteResponse(const Message& response) override {
    if (sides_.response != nullptr) return Serialize(response, *sides_.response);
    Bytes bytes;
    return Serialize(response, bytes) && sides_.response_stream->Write(bytes);
  }

 private:
  static bool Serialize(const Message& message, Bytes& bytes) {
    bool owned = false;
    return grpc::SerializationTraits<Message>::Serialize(message, &bytes, &owned).ok();
  }

  ServerContext& context_;
  const Sides sides_;
  Bytes received_;  // This is the latest request of a stream.
};

grpc::Status Serve(const Method& method, ServerContext* context, const Sides& sides) {
  GrpcCall call(*context, sides);
  const absl::Status status = method.run(call);
  if (status.ok()) return grpc::Status::OK;
  return {GrpcCodeOf(status.code()), std::string(status.message())};
}

}  // namespace

void GrpcService::Add(const Method& method) {
  const google::protobuf::MethodDescriptor& described = *method.descriptor;
  const std::string& path = paths_.emplace_back(
      fmt::format("/{}/{}", described.service()->full_name(), described.name()));
  // gRPC takes over both objects.
  const auto add = [&](RpcMethod::RpcType type, grpc::internal::MethodHandler* handler) {
    AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), type, handler));
  };
  if (described.client_streaming() && described.server_streaming()) {
    const auto run = [&method](GrpcService*, ServerContext* context,
                               grpc::ServerReaderWriter<Bytes, Bytes>* stream) {
      return Serve(method, context, {.request_stream = stream, .response_stream = stream});
    };
    add(RpcMethod::BIDI_STREAMING,
        new grpc::internal::BidiStreamingHandler<GrpcService, Bytes, Bytes>(run, this));
  } else if (described.client_streaming()) {
    const auto run = [&method](GrpcService*, ServerContext* context,
                               grpc::ServerReader<Bytes>* stream, Bytes* response) {
      return Serve(method, context, {.request_stream = stream, .response = response});
    };
    add(RpcMethod::CLIENT_STREAMING,
        new grpc::internal::ClientStreamingHandler<GrpcService, Bytes, Bytes>(run, this));
  } else if (described.server_streaming()) {
    const auto run = [&method](GrpcService*, ServerContext* context, const Bytes* request,
                               grpc::ServerWriter<Bytes>* stream) {
      return Serve(method, context, {.request = request, .response_stream = stream});
    };
    add(RpcMethod::SERVER_STREAMING,
        new grpc::internal::ServerStreamingHandler<GrpcService, Bytes, Bytes>(run, this));
  } else {
    const auto run = [&method](GrpcService*, ServerContext* context, const Bytes* request,
                               Bytes* response) {
      return Serve(method, context, {.request = request, .response = response});
    };
    add(RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<GrpcService, Bytes, Bytes>(run, this));
  }
}

}  // namespace linkrec

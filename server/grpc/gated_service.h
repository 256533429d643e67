#pragma once

#include <deque>
#include <string>

#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/support/method_handler.h"
#include "grpcpp/support/sync_stream.h"
#include "server/access/gate.h"

namespace linkrec {

// Parses a request, unless it is larger than the API allows.
absl::Status ParseRequest(const grpc::ByteBuffer& bytes, google::protobuf::MessageLite& request);

// A gRPC service whose every call passes the gate. Unlike a generated service, it takes requests as
// bytes. So they are only parsed once the caller has been let in, and one that is too large gets
// the API's own error instead of gRPC's RESOURCE_EXHAUSTED, which would invite a retry.
//
// A `method` is an index into kMethods. All are added before the service is registered.
class GatedService : public grpc::Service {
 public:
  // The gate must outlive the service.
  GatedService(std::string name, Gate& gate) : name_(std::move(name)), gate_(gate) {}

  // Calls handle(context, request, response).
  template <typename Request, typename Response>
  void AddUnary(size_t method, auto handle) {
    const auto run = [=, this](GatedService*, Context* context, const Bytes* bytes,
                               Response* response) {
      return PassWith<Request>(*context, method, *bytes, [&](const Request& request) {
        return handle(*context, request, *response);
      });
    };
    Add(method, Kind::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<GatedService, Bytes, Response>(run, this));
  }

  // Calls handle(request, send).
  template <typename Request, typename Response>
  void AddSending(size_t method, auto handle) {
    const auto run = [=, this](GatedService*, Context* context, const Bytes* bytes,
                               grpc::ServerWriter<Response>* stream) {
      return PassWith<Request>(*context, method, *bytes, [&](const Request& request) {
        return handle(request, Sender(*context, *stream));
      });
    };
    Add(method, Kind::SERVER_STREAMING,
        new grpc::internal::ServerStreamingHandler<GatedService, Bytes, Response>(run, this));
  }

  // Calls handle(receive, response).
  template <typename Response>
  void AddReceiving(size_t method, auto handle) {
    const auto run = [=, this](GatedService*, Context* context, grpc::ServerReader<Bytes>* stream,
                               Response* response) {
      return PassReceiving(*context, method, *stream,
                           [&](const auto& receive) { return handle(receive, *response); });
    };
    Add(method, Kind::CLIENT_STREAMING,
        new grpc::internal::ClientStreamingHandler<GatedService, Bytes, Response>(run, this));
  }

  // Calls handle(receive, send).
  template <typename Response>
  void AddBidirectional(size_t method, auto handle) {
    const auto run = [=, this](GatedService*, Context* context,
                               grpc::ServerReaderWriter<Response, Bytes>* stream) {
      return PassReceiving(*context, method, *stream, [&](const auto& receive) {
        return handle(receive, Sender(*context, *stream));
      });
    };
    Add(method, Kind::BIDI_STREAMING,
        new grpc::internal::BidiStreamingHandler<GatedService, Bytes, Response>(run, this));
  }

 private:
  using Bytes = grpc::ByteBuffer;
  using Context = grpc::ServerContext;
  using Kind = grpc::internal::RpcMethod;

  // Takes over the handler.
  void Add(size_t method, Kind::RpcType type, grpc::internal::MethodHandler* handler);

  template <typename Request>
  grpc::Status PassWith(Context& context, size_t method, const Bytes& bytes, auto handle) {
    Request request;
    const auto parse = [&]() -> absl::StatusOr<Revision> {
      if (absl::Status parsed = ParseRequest(bytes, request); !parsed.ok()) return parsed;
      if constexpr (requires { request.min_revision(); }) return request.min_revision();
      return 0;
    };
    return gate_.Pass(context, method, parse, [&] { return handle(request); });
  }

  // To the handler, a message that is refused looks like the end of the stream.
  grpc::Status PassReceiving(Context& context, size_t method, auto& stream, auto handle) {
    absl::Status refusal;
    const auto receive = [&](google::protobuf::MessageLite& message) {
      Bytes bytes;
      if (!gate_.Await(context, true, [&] { return stream.Read(&bytes); })) return false;
      refusal = ParseRequest(bytes, message);
      return refusal.ok();
    };
    const auto no_revision = []() -> absl::StatusOr<Revision> { return 0; };
    return gate_.Pass(context, method, no_revision, [&] {
      const absl::Status status = handle(receive);
      return status.ok() || refusal.ok() ? status : refusal;
    });
  }

  auto Sender(Context& context, auto& stream) {
    return [&](const auto& message) {
      return gate_.Await(context, false, [&] { return stream.Write(message); });
    };
  }

  const std::string name_;
  Gate& gate_;
  std::deque<std::string> paths_;  // gRPC keeps pointers to these
};

}  // namespace linkrec

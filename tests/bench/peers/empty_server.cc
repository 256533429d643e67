#include "tests/bench/peers/empty_server.h"

#include "fmt/format.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "linkrec/v1/link_service.grpc.pb.h"

namespace linkrec {
namespace {

class EmptyService final : public v1::LinkService::Service {
  grpc::Status Recommend(grpc::ServerContext* /*context*/, const v1::RecommendRequest* /*request*/,
                         v1::RecommendResponse* response) override {
    for (int i = 0; i < 10; ++i) {
      v1::Suggestion& item = *response->add_suggestions();
      item.set_candidate("12345");
      item.set_score(0.5);
    }
    return grpc::Status::OK;
  }
};

}  // namespace

void ServeEmptyCalls() {
  EmptyService service;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64)
                          .RegisterService(&service)
                          .BuildAndStart();
  fmt::print(stderr, "listening on 127.0.0.1:{}\n", port);
  server->Wait();
}

}  // namespace linkrec

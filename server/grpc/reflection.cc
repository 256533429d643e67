#include "server/grpc/reflection.h"

#include <set>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "grpcpp/support/status_code_enum.h"
#include "server/handlers/binding.h"

namespace linkrec {
namespace {

using google::protobuf::FileDescriptor;
using grpc::reflection::v1alpha::ServerReflectionRequest;
using grpc::reflection::v1alpha::ServerReflectionResponse;

void AddWithImports(const FileDescriptor& file, std::set<const FileDescriptor*>& added,
                    ServerReflectionResponse& response) {
  if (!added.insert(&file).second) return;
  google::protobuf::FileDescriptorProto description;
  file.CopyTo(&description);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(
      description.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i)
    AddWithImports(*file.dependency(i), added, response);
}

ServerReflectionResponse Answer(const ServerReflectionRequest& request) {
  ServerReflectionResponse response;
  *response.mutable_original_request() = request;
  if (request.has_list_services()) {
    for (const std::string& name : ServiceNames()) {
      response.mutable_list_services_response()->add_service()->set_name(name);
    }
    return response;
  }
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  const FileDescriptor* file =
      request.has_file_by_filename()
          ? pool.FindFileByName(request.file_by_filename())
          : pool.FindFileContainingSymbol(request.file_containing_symbol());
  if (file != nullptr) {
    std::set<const FileDescriptor*> added;
    AddWithImports(*file, added, response);
  } else {
    response.mutable_error_response()->set_error_code(grpc::NOT_FOUND);
    response.mutable_error_response()->set_error_message(
        "there is no such file, symbol or extension");
  }
  return response;
}

absl::Status Reflect(Receive<ServerReflectionRequest> receive,
                     Send<ServerReflectionResponse> send) {
  for (ServerReflectionRequest request; receive(request) && send(Answer(request));) {
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> ServiceNames() {
  // gRPC's health service brings no descriptor, so this one has to be linked in.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  return {"grpc.health.v1.Health",      "grpc.reflection.v1alpha.ServerReflection",
          "linkrec.v1.AdminService",    "linkrec.v1.AttributeService",
          "linkrec.v1.FeedbackService", "linkrec.v1.LinkService",
          "linkrec.v1.ModelService",    "linkrec.v1.RuleService",
          "linkrec.v1.SyncService"};
}

Method BindReflection(Gate& gate) {
  return Bind(gate, {"ServerReflectionInfo", Role::kRead, Queue::kQuick}, std::function(Reflect));
}

}  // namespace linkrec

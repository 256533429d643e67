#include "server/handlers/binding.h"

#include <stdexcept>

namespace linkrec::binding {

const google::protobuf::MethodDescriptor& Describe(std::string_view name,
                                                   const google::protobuf::Descriptor& request,
                                                   const google::protobuf::Descriptor& response) {
  const google::protobuf::FileDescriptor& file = *request.file();
  for (int i = 0; i < file.service_count(); ++i) {
    const auto* method = file.service(i)->FindMethodByName(std::string(name));
    if (method != nullptr && method->input_type() == &request && method->output_type() == &response)
      return *method;
  }
  throw std::logic_error(fmt::format("{} has no method {} that takes {} and returns {}",
                                     file.name(), name, request.name(), response.name()));
}

absl::Status Respond(Call& call, absl::Status status, const google::protobuf::Message& response) {
  if (!status.ok() || call.WriteResponse(response)) return status;
  return absl::InternalError("the response could not be written");
}

absl::Status PassStream(
    Gate& gate, const Gate::Entry& entry, Call& call,
    absl::FunctionRef<absl::Status(Receive<google::protobuf::Message>)> handle) {
  absl::Status refusal;
  const auto receive = [&](google::protobuf::Message& request) {
    if (!gate.AwaitReceive(call, [&] { return call.ReadRequest(); })) return false;
    refusal = call.ParseRequest(request);
    return refusal.ok();
  };
  const auto needs = [&]() -> absl::StatusOr<Gate::Needs> {
    return Gate::Needs{entry.policy.queue};
  };
  return gate.Pass(call, entry, needs, [&] {
    const absl::Status status = handle(receive);
    return status.ok() || refusal.ok() ? status : refusal;
  });
}

}  // namespace linkrec::binding

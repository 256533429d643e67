// What a front, such as the gRPC server, needs in order to serve a method of the API.

#pragma once

#include <functional>

#include "absl/status/status.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "server/access/call_context.h"

namespace linkrec {

// One call with its messages. Each front implements this for its own transport and encoding.
class Call : public CallContext {
 public:
  // Waits for the next request of a stream, and returns false once the stream is over. It is called
  // only for methods that take a stream.
  virtual bool ReadRequest() = 0;
  // Parses the call's only request, or else the one that was read last. It is called only after the
  // token has been accepted, and must refuse a request that is larger than kMaxRequestBytes.
  virtual absl::Status ParseRequest(google::protobuf::Message& request) = 0;
  // Takes the call's only response, or sends the next of a stream. Returns false if it cannot.
  virtual bool WriteResponse(const google::protobuf::Message& response) = 0;
};

// A method that is bound to its handler.
struct Method {
  // This gives the method's name and service, and says which of its sides are streams.
  const google::protobuf::MethodDescriptor* descriptor;
  // These are empty messages of the method's two types.
  const google::protobuf::Message* request_prototype;
  const google::protobuf::Message* response_prototype;
  // Takes a call through the gate and the handler, and blocks until it has ended. A method with one
  // response writes it only if the call succeeds. Thread-safe.
  std::function<absl::Status(Call&)> run;
};

}  // namespace linkrec

#pragma once

#include <atomic>
#include <thread>

#include "client/client.h"
#include "grpcpp/channel.h"
#include "grpcpp/completion_queue.h"
#include "linkrec/v1/admin_service.grpc.pb.h"
#include "linkrec/v1/attribute_service.grpc.pb.h"
#include "linkrec/v1/feedback_service.grpc.pb.h"
#include "linkrec/v1/link_service.grpc.pb.h"
#include "linkrec/v1/model_service.grpc.pb.h"
#include "linkrec/v1/rule_service.grpc.pb.h"
#include "linkrec/v1/sync_service.grpc.pb.h"

namespace linkrec {

// A client's connection to one server. Thread-safe.
struct Connection {
  // The options must name exactly one address.
  explicit Connection(ClientOptions given);

  // Adds the token to a call. Fails if it is malformed, or if others could read it on its way.
  absl::Status Authorise(grpc::ClientContext& context) const;
  // Converts the status of a call that has ended, and notes the lag that its server reported.
  absl::Status StatusOf(const grpc::ClientContext& context, const grpc::Status& status);
  // Fails at once if it cannot connect, unless `keep_trying` is set.
  absl::Status Health(std::chrono::milliseconds timeout, bool keep_trying);

  const ClientOptions options;
  const std::shared_ptr<grpc::Channel> channel;
  v1::LinkService::Stub links{channel};
  v1::RuleService::Stub rules{channel};
  v1::AttributeService::Stub attributes{channel};
  v1::FeedbackService::Stub feedback{channel};
  v1::AdminService::Stub admin{channel};
  v1::ModelService::Stub models{channel};
  v1::SyncService::Stub sync{channel};
  std::atomic<double> lag_seconds = 0;
};

// gRPC reads a socket only while some thread waits in it. So while the caller of a stream is busy
// with its own input or output, the answers to pings go unread, and a sound server seems silent.
// For as long as this lives, a thread waits in gRPC, if the connection sends pings.
class PingReader {
 public:
  explicit PingReader(const Connection& connection);
  PingReader(const PingReader&) = delete;
  PingReader& operator=(const PingReader&) = delete;
  ~PingReader() { queue_.Shutdown(); }

 private:
  grpc::CompletionQueue queue_;  // Nothing is ever put into this queue.
  std::jthread thread_;
};

}  // namespace linkrec

#pragma once

#include <chrono>

#include "grpcpp/server_context.h"
#include "server/access/admission.h"
#include "server/access/watchdog.h"
#include "server/grpc/server.h"
#include "server/metrics/metrics.h"

namespace linkrec {

// What every call passes through: its token is checked, it takes its turn, it is counted, and its
// absl::Status becomes gRPC's. Thread-safe.
class Gate {
 public:
  // All must outlive the gate.
  Gate(Engine& engine, const ServerOptions& options, Metrics& metrics)
      : engine_(engine), options_(options), metrics_(metrics), admission_(options.most_waiting) {}

  size_t capacity() const { return admission_.capacity(); }

  // Reads the request, and returns the revision that it must see.
  using Parser = absl::FunctionRef<absl::StatusOr<Revision>()>;

  // `method` is an index into kMethods.
  grpc::Status Pass(grpc::ServerContext& context, size_t method, Parser parse,
                    absl::FunctionRef<absl::Status()> handle);

  // Sends or receives one message of a stream, and cancels the call if its peer takes too long.
  // One who sends may have a slow source, and gets ten times as long.
  bool Await(grpc::ServerContext& context, bool receiving, absl::FunctionRef<bool()> transfer);

 private:
  absl::Status Run(grpc::ServerContext& context, const Method& method, Parser parse,
                   absl::FunctionRef<absl::Status()> handle);

  Engine& engine_;
  const ServerOptions& options_;
  Metrics& metrics_;
  Admission admission_;
  Watchdog watchdog_;
};

}  // namespace linkrec

#include "server/grpc/log_bridge.h"

#include "grpc/support/log.h"
#include "spdlog/spdlog.h"

namespace linkrec {

void LogGrpcMessages() {
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::warn("gRPC: {}", entry->message); });
}

}  // namespace linkrec

#pragma once

#include <vector>

#include "core/replication/nats/nats_connection.h"
#include "core/replication/nats/nats_log.h"

namespace linkrec {

// Keeps a connection to one of the NATS servers, and makes another when that is lost. Thread-safe.
class NatsDialer {
 public:
  // Checks the options and reads their files, but does not connect.
  static absl::StatusOr<std::unique_ptr<NatsDialer>> Make(const NatsOptions& given);

  // Tries each server once if there is no connection. Fails with CATCHING_UP if one of them refuses
  // this replica, which then should not start to serve, and otherwise with LOG_UNAVAILABLE.
  absl::StatusOr<std::shared_ptr<NatsConnection>> Connected();

  size_t server_count() const { return urls_.size(); }

 private:
  absl::StatusOr<std::shared_ptr<NatsConnection>> Dial(const std::string& url);

  std::vector<std::string> urls_;
  bool uses_tls_ = false;
  bool has_certificate_ = false;

  std::timed_mutex mutex_;  // guards the rest
  Owned<natsOptions, natsOptions_Destroy> options_;
  size_t next_url_ = 0;
  std::shared_ptr<NatsConnection> connection_;
  absl::Status failure_;  // of the last round of the servers
  std::chrono::steady_clock::time_point next_round_;
};

}  // namespace linkrec

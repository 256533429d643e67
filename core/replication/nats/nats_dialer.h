#pragma once

#include <vector>

#include "core/base/mutex.h"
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
  NatsDialer(const NatsOptions& given, std::vector<std::string> urls,
             Owned<natsOptions, natsOptions_Destroy> options);

  absl::StatusOr<std::shared_ptr<NatsConnection>> Dial(const std::string& url)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::vector<std::string> urls_;
  const bool uses_tls_;
  const bool has_certificate_;

  // This is held while connecting, so other callers wait for it only for a limited time.
  TimedMutex mutex_;
  Owned<natsOptions, natsOptions_Destroy> options_ ABSL_GUARDED_BY(mutex_);
  size_t next_url_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<NatsConnection> connection_ ABSL_GUARDED_BY(mutex_);
  // This is why the last round of the servers failed.
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  std::chrono::steady_clock::time_point next_round_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace linkrec

#pragma once

#include <memory>
#include <string>

#include "core/replication/log.h"

namespace linkrec {

struct NatsOptions {
  std::string urls;              // separated by commas
  std::string name = "linkrec";  // of the stream, the key-value bucket and the object bucket
  int copies = 3;                // of each, where NATS is a cluster
  // Each may be empty.
  std::string login_file;  // USER:PASSWORD, or a token
  std::string credentials_file;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;
  // An unfinished object that has not grown for so long is swept away.
  std::chrono::milliseconds abandoned_after = std::chrono::seconds(30);
};

// A Log on NATS JetStream. Checks the options, but connects only when it is first used.
absl::StatusOr<std::unique_ptr<Log>> OpenNatsLog(const NatsOptions& options);

}  // namespace linkrec

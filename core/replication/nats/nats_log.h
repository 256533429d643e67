#pragma once

#include <memory>
#include <string>

#include "core/replication/log.h"

namespace linkrec {

struct NatsOptions {
  std::string urls;              // The URLs are separated by commas.
  std::string name = "linkrec";  // This names the stream and both buckets.
  int copies = 3;                // A cluster keeps so many copies of each.
  // Each of these paths may be empty.
  std::string login_file;  // The file holds USER:PASSWORD, or a token.
  std::string credentials_file;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;
  // An unfinished object that has not grown for so long is swept away.
  std::chrono::milliseconds abandoned_after = std::chrono::seconds(30);
};

// Returns a Log on NATS JetStream. It checks the options now, but connects only on first use.
absl::StatusOr<std::unique_ptr<Log>> OpenNatsLog(const NatsOptions& options);

}  // namespace linkrec

#pragma once

#include "core/log/nats_connection.h"

namespace linkrec {

// A bucket of JetStream's object store, which libnats 3.4 has no calls for. It is the stream
// OBJ_<bucket>, with an object's chunks under $O.<bucket>.C.<id> and then its description, in JSON,
// under $O.<bucket>.M.<name in base64>. Here the id is the name. The methods are those of Log.
class NatsObjects {
 public:
  NatsObjects(std::shared_ptr<NatsConnection> nats, std::string bucket)
      : nats_(std::move(nats)), bucket_(std::move(bucket)) {}

  absl::Status Create(int copies) const;
  absl::Status Put(const std::string& name, std::string_view bytes) const;
  absl::StatusOr<std::string> Get(const std::string& name) const;
  absl::StatusOr<std::vector<Log::Object>> List() const;
  absl::Status Delete(const std::string& name) const;

 private:
  std::string Stream() const { return "OBJ_" + bucket_; }
  std::string Chunks(const std::string& name) const { return "$O." + bucket_ + ".C." + name; }
  std::string Description(const std::string& name) const;

  std::shared_ptr<NatsConnection> nats_;
  std::string bucket_;
};

}  // namespace linkrec

#pragma once

// JetStream's streams through libnats, with Log's kinds of failure. For this folder alone.

#include <nats/nats.h>

#include "core/log/nats_log.h"

namespace linkrec {

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* object) const { kDestroy(object); }
};
template <typename T, auto kDestroy>
using Owned = std::unique_ptr<T, Destroyer<kDestroy>>;

using NatsMessage = Owned<natsMsg, natsMsg_Destroy>;
using StreamInfo = Owned<jsStreamInfo, jsStreamInfo_Destroy>;
using ConnectionOptions = Owned<natsOptions, natsOptions_Destroy>;

inline std::string BytesOf(const NatsMessage& message) {
  return {natsMsg_GetData(message.get()),
          static_cast<size_t>(natsMsg_GetDataLength(message.get()))};
}

// For the call that this thread has just made.
absl::Status NatsStatus(std::string_view doing, natsStatus status);

absl::StatusOr<ConnectionOptions> ConnectionOptionsFrom(const NatsOptions& given);

// One connection, which reconnects by itself until it is closed. Thread-safe.
class NatsConnection : public std::enable_shared_from_this<NatsConnection> {
 public:
  static absl::StatusOr<std::shared_ptr<NatsConnection>> Open(natsOptions& options);

  bool closed() const { return natsConnection_IsClosed(connection_.get()); }
  bool connected() const {
    return natsConnection_Status(connection_.get()) == NATS_CONN_STATUS_CONNECTED;
  }
  // Leaves room for headers.
  size_t most_bytes() const;
  jsCtx* jetstream() const { return jetstream_.get(); }

  // On disk, without limits. Does nothing to one that exists.
  absl::Status AddStream(const std::string& name, jsStreamConfig config,
                         std::vector<const char*> subjects) const;
  // Lists the subjects that match the filter, if one is given.
  absl::StatusOr<StreamInfo> Describe(const std::string& stream,
                                      const char* filter = nullptr) const;

  // Tries for a few seconds; the id keeps that from storing the message twice.
  absl::StatusOr<uint64_t> Publish(const std::string& subject, const std::string& id,
                                   std::string_view bytes) const;

  absl::StatusOr<NatsMessage> Get(const std::string& stream, uint64_t sequence) const;
  absl::StatusOr<NatsMessage> GetLast(const std::string& stream, const std::string& subject) const;
  absl::StatusOr<std::unique_ptr<Log::Reader>> Read(const std::string& stream,
                                                    const std::string& subject, uint64_t from);

  // Of one subject, or if that is null all before a sequence number.
  absl::Status Purge(const std::string& stream, const char* subject, uint64_t before = 0) const;

 private:
  int ServerCount() const;

  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
};

}  // namespace linkrec

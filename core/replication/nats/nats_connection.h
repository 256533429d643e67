#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/base/mutex.h"
#include "core/replication/nats/nats_library.h"

namespace linkrec {

struct NatsHeader {
  const char* name = nullptr;  // This is null if there is no header.
  std::string value;
};

struct NatsMessage {
  static constexpr int kNoResponders = 503;

  std::string bytes;
  int status = 0;  // This is set in a notice from the server itself, which has no bytes.
  // A message from a consumer has a number in its stream, and one among the consumer's deliveries.
  uint64_t sequence = 0;
  uint64_t delivery = 0;
};

// One connection to one NATS server, which sends messages and sorts the answers into mailboxes. It
// never reconnects. Thread-safe.
//
// Before 3.6.1, libnats uses a subscription after freeing it if a message arrives while it is
// destroyed. So there is only one subscription, which outlives the thread that reads the socket,
// and none of the library's calls that subscribe by themselves is used.
class NatsConnection {
 public:
  // A mailbox receives the answers to what is sent through it, and the messages of the consumer
  // that has its name. Only one thread may use it.
  class Mailbox {
   public:
    explicit Mailbox(std::shared_ptr<NatsConnection> connection);
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    ~Mailbox();

    // The name is unique among the mailboxes of all connections.
    const std::string& name() const { return name_; }

    absl::Status Send(const std::string& subject, std::string_view bytes,
                      const NatsHeader& header = {});
    // Sends an empty request and ignores any failure, so that a destructor can call it.
    void SendIfPossible(const std::string& subject) noexcept;
    // Returns nothing if no message comes before `limit`. Fails once the connection is lost.
    absl::StatusOr<std::optional<NatsMessage>> Receive(std::chrono::steady_clock::time_point limit);

   private:
    friend class NatsConnection;

    // Called by the connection, which holds its mutex, when a message for this mailbox arrives.
    void Put(NatsMessage message);

    const std::shared_ptr<NatsConnection> connection_;
    std::string name_;
    std::string address_;
    std::deque<NatsMessage> messages_ ABSL_GUARDED_BY(connection_->mutex_);
    CondVar changed_;
  };

  NatsConnection();
  NatsConnection(const NatsConnection&) = delete;
  NatsConnection& operator=(const NatsConnection&) = delete;
  ~NatsConnection();

  // Must be called once, before any other method. It changes the callbacks in `options`.
  natsStatus Connect(natsOptions& options);

  bool lost() const;
  size_t most_payload_bytes() const { return most_payload_bytes_; }

 private:
  enum class LibraryThread { kReading, kDelivering };

  void Deliver(natsMsg& received) ABSL_LOCKS_EXCLUDED(mutex_);
  // Records that one of the library's threads has ended, and wakes all threads that wait.
  void NoteEnd(LibraryThread thread) ABSL_LOCKS_EXCLUDED(mutex_);

  const std::string name_;
  const std::string inbox_;  // Each mailbox's address starts with this.
  size_t most_payload_bytes_ = 0;

  mutable Mutex mutex_;
  CondVar ended_;
  bool reading_ ABSL_GUARDED_BY(mutex_) = false;  // The library's thread may be reading the socket.
  bool delivering_ ABSL_GUARDED_BY(mutex_) = false;  // The library's thread may call Deliver.
  uint64_t mailboxes_made_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<std::string, Mailbox*, std::less<>> mailboxes_ ABSL_GUARDED_BY(mutex_);

  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<natsSubscription, natsSubscription_Destroy> subscription_;
};

}  // namespace linkrec

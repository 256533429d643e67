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
  const char* name = nullptr;  // null for none
  std::string value;
};

struct NatsMessage {
  static constexpr int kNoResponders = 503;

  std::string bytes;
  int status = 0;  // of a notice from the server itself, which has no bytes
  // Of a message from a consumer: its number in the stream, and among those that were sent.
  uint64_t sequence = 0;
  uint64_t delivery = 0;
};

// One connection to one NATS server, which sends messages and sorts the answers into mailboxes.
// Once it is lost it stays so. Thread-safe.
//
// Before 3.6.1, libnats uses a subscription after freeing it if a message arrives while it is
// destroyed. So there is only one subscription, which outlives the thread that reads the socket,
// and none of the library's calls that subscribe by themselves is used.
class NatsConnection {
 public:
  // Gets the answers to what is sent through it, and the messages of a consumer of its name. For
  // one thread.
  class Mailbox {
   public:
    explicit Mailbox(std::shared_ptr<NatsConnection> connection);
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    ~Mailbox();

    // No other mailbox, of any connection, has it.
    const std::string& name() const { return name_; }

    absl::Status Send(const std::string& subject, std::string_view bytes,
                      const NatsHeader& header = {});
    // For destructors.
    void SendIfPossible(const std::string& subject) noexcept;
    // Nothing if no message comes by then. Fails once the connection is lost.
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

  // To be called once, before all else. Changes the options' callbacks.
  natsStatus Connect(natsOptions& options);

  bool lost() const;
  size_t most_payload_bytes() const { return most_payload_bytes_; }

 private:
  enum class LibraryThread { kReading, kDelivering };

  void Deliver(natsMsg& received) ABSL_LOCKS_EXCLUDED(mutex_);
  // Clears the flag, and wakes all who wait.
  void NoteEnd(LibraryThread thread) ABSL_LOCKS_EXCLUDED(mutex_);

  const std::string name_;
  const std::string inbox_;  // the start of each mailbox's address
  size_t most_payload_bytes_ = 0;

  mutable Mutex mutex_;
  CondVar ended_;
  bool reading_ ABSL_GUARDED_BY(mutex_) = false;  // the library's thread may be reading the socket
  bool delivering_ ABSL_GUARDED_BY(mutex_) = false;  // the library's thread may call Deliver
  uint64_t mailboxes_made_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<std::string, Mailbox*, std::less<>> mailboxes_ ABSL_GUARDED_BY(mutex_);

  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<natsSubscription, natsSubscription_Destroy> subscription_;
};

}  // namespace linkrec

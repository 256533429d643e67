#include "core/replication/nats/nats_connection.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/secrets.h"

namespace linkrec {
namespace {

using LibraryMessage = Owned<natsMsg, natsMsg_Destroy>;

absl::Status Lost() {
  return Error(Reason::kLogUnavailable, "NATS cannot be reached: the connection is lost");
}

// A consumer's message has the reply subject $JS.ACK.<stream>.<consumer>.<attempts>.<sequence>.
// <delivery>.<time>.<pending>, or a longer one with a domain and an account before the stream.
// Returns the consumer's name, or "" for another subject.
std::string ReadOrigin(const char* reply, NatsMessage& message) {
  const std::vector<std::string> parts = absl::StrSplit(reply, '.');
  if (parts.size() < 9 || parts[0] != "$JS" || parts[1] != "ACK") return "";
  const size_t consumer = parts.size() == 9 ? 3 : 5;
  const bool sound = absl::SimpleAtoi(parts[consumer + 2], &message.sequence) &&
                     absl::SimpleAtoi(parts[consumer + 3], &message.delivery);
  return sound ? parts[consumer] : "";
}

}  // namespace

NatsConnection::NatsConnection() : name_(RandomName()), inbox_("_INBOX." + name_ + ".") {}

NatsConnection::~NatsConnection() {
  if (connection_ == nullptr) return;
  natsConnection_Close(connection_.get());
  // Closing returns at once if one of the library's threads is already in the middle of it.
  const MutexLock lock(mutex_);
  while (reading_ || delivering_) ended_.Wait(mutex_);
}

natsStatus NatsConnection::Connect(natsOptions& options) {
  const std::string addresses = inbox_ + "*";
  natsOptions_SetClosedCB(
      &options,
      [](natsConnection*, void* self) {
        static_cast<NatsConnection*>(self)->NoteEnd(LibraryThread::kReading);
      },
      this);
  MutexLock lock(mutex_);
  reading_ = true;
  lock.Unlock();
  natsConnection* connection = nullptr;
  natsStatus status = natsConnection_Connect(&connection, &options);
  if (status != NATS_OK) return status;
  connection_.reset(connection);
  most_payload_bytes_ = natsConnection_GetMaxPayload(connection);

  natsSubscription* subscription = nullptr;
  status = natsConnection_Subscribe(
      &subscription, connection, addresses.c_str(),
      [](natsConnection*, natsSubscription*, natsMsg* received, void* self) {
        const LibraryMessage owned(received);
        // A message for which there is no memory is lost, like one that the network drops.
        Attempt("a message", [&] {
          static_cast<NatsConnection*>(self)->Deliver(*received);
          return absl::OkStatus();
        }).IgnoreError();
      },
      this);
  if (status != NATS_OK) return status;
  subscription_.reset(subscription);
  // The subscription needs no limits, because NATS sends no more than was asked for.
  natsSubscription_SetPendingLimits(subscription, -1, -1);
  lock.Lock();
  status = natsSubscription_SetOnCompleteCB(
      subscription,
      [](void* self) { static_cast<NatsConnection*>(self)->NoteEnd(LibraryThread::kDelivering); },
      this);
  delivering_ = status == NATS_OK;
  return status;
}

bool NatsConnection::lost() const {
  const MutexLock lock(mutex_);
  return !reading_ || !delivering_;
}

void NatsConnection::NoteEnd(LibraryThread thread) {
  const MutexLock lock(mutex_);
  (thread == LibraryThread::kReading ? reading_ : delivering_) = false;
  for (const auto& [name, mailbox] : mailboxes_) mailbox->changed_.Signal();
  ended_.Signal();
}

void NatsConnection::Deliver(natsMsg& received) {
  NatsMessage message;
  if (const int size = natsMsg_GetDataLength(&received); size > 0) {
    message.bytes.assign(natsMsg_GetData(&received), size);
  } else if (const char* code = nullptr; natsMsgHeader_Get(&received, "Status", &code) == NATS_OK &&
                                         !absl::SimpleAtoi(code, &message.status)) {
    return;
  }
  std::string name;
  if (const std::string_view subject = natsMsg_GetSubject(&received); subject.starts_with(inbox_)) {
    name = subject.substr(inbox_.size());
  } else if (const char* reply = natsMsg_GetReply(&received)) {
    name = ReadOrigin(reply, message);
  }
  const MutexLock lock(mutex_);
  const auto found = mailboxes_.find(name);
  if (found != mailboxes_.end()) found->second->Put(std::move(message));
}

void NatsConnection::Mailbox::Put(NatsMessage message) {
  connection_->mutex_.AssertHeld();
  messages_.push_back(std::move(message));
  changed_.Signal();
}

NatsConnection::Mailbox::Mailbox(std::shared_ptr<NatsConnection> connection)
    : connection_(std::move(connection)) {
  const MutexLock lock(connection_->mutex_);
  name_ = fmt::format("{}-{}", connection_->name_, ++connection_->mailboxes_made_);
  address_ = connection_->inbox_ + name_;
  connection_->mailboxes_.emplace(name_, this);
}

NatsConnection::Mailbox::~Mailbox() {
  const MutexLock lock(connection_->mutex_);
  connection_->mailboxes_.erase(name_);
}

absl::Status NatsConnection::Mailbox::Send(const std::string& subject, std::string_view bytes,
                                           const NatsHeader& header) {
  natsMsg* message = nullptr;
  natsStatus status =
      natsMsg_Create(&message, subject.c_str(), address_.c_str(), bytes.data(), bytes.size());
  const LibraryMessage owned(message);
  if (status == NATS_OK && header.name != nullptr)
    status = natsMsgHeader_Set(message, header.name, header.value.c_str());
  if (status == NATS_OK)
    status = natsConnection_PublishMsg(connection_->connection_.get(), message);
  if (status == NATS_OK) return absl::OkStatus();
  // A part of the message may have gone out, so nothing more can be sent on this connection.
  natsConnection_Close(connection_->connection_.get());
  if (status == NATS_CONNECTION_CLOSED) return Lost();
  return Error(Reason::kLogUnavailable, "NATS cannot be reached: {}", natsStatus_GetText(status));
}

void NatsConnection::Mailbox::SendIfPossible(const std::string& subject) noexcept {
  natsConnection_PublishRequest(connection_->connection_.get(), subject.c_str(), address_.c_str(),
                                nullptr, 0);
}

absl::StatusOr<std::optional<NatsMessage>> NatsConnection::Mailbox::Receive(
    std::chrono::steady_clock::time_point limit) {
  const MutexLock lock(connection_->mutex_);
  for (bool in_time = true; messages_.empty() && connection_->delivering_;) {
    if (!in_time) return std::nullopt;
    in_time = changed_.WaitUntil(connection_->mutex_, limit);
  }
  if (messages_.empty()) return Lost();
  NatsMessage message = std::move(messages_.front());
  messages_.pop_front();
  return message;
}

}  // namespace linkrec

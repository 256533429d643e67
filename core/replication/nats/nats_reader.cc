#include "core/replication/nats/nats_reader.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;
using std::chrono::seconds;

// A request for messages ends as soon as it reaches one of these three limits.
constexpr int kPullMessages = 4096;
constexpr int kPullBytes = 8 << 20;
constexpr nanoseconds kPullLife = seconds(1);
// NATS does not always say that a request has ended, so the reader waits only so much longer.
constexpr nanoseconds kPullGrace = seconds(1);
constexpr std::chrono::milliseconds kRetryInterval(20);
// NATS deletes a consumer that gets no request for this long.
constexpr nanoseconds kConsumerPatience = seconds(30);
// A consumer's description is this text and then the newest format that its reader knows.
constexpr char kFormatPrefix[] = "linkrec format ";

bool AnnouncesCurrentFormat(absl::string_view description) {
  int format = 0;
  return absl::ConsumePrefix(&description, kFormatPrefix) &&
         absl::SimpleAtoi(description, &format) && format >= kLogFormat;
}

class NatsReader final : public Log::Reader {
 public:
  NatsReader(std::shared_ptr<NatsConnection> connection, const std::string& stream, uint64_t from)
      : mailbox_(std::move(connection)),
        consumer_(stream + "." + mailbox_.name()),
        deletion_("$JS.API.CONSUMER.DELETE." + consumer_),
        from_(from) {}

  ~NatsReader() override { mailbox_.SendIfPossible(deletion_); }

  // Returns "<stream>.<consumer>", as the API's subjects have it.
  const std::string& consumer() const { return consumer_; }

  absl::StatusOr<std::optional<Log::Entry>> Next(std::chrono::milliseconds wait) override {
    const auto limit = Clock::now() + wait;
    while (true) {
      if (awaited_ == 0) LINKREC_RETURN_IF_ERROR(Pull());
      LINKREC_ASSIGN_OR_RETURN(auto message, mailbox_.Receive(std::min(limit, overdue_at_)));
      if (!message) {
        if (Clock::now() >= overdue_at_) awaited_ = 0;
        if (Clock::now() >= limit) return std::nullopt;
      } else if (message->status == NatsMessage::kNoResponders) {
        // The news of a consumer takes a moment to reach all servers.
        overdue_at_ = Clock::now() + kRetryInterval;
      } else if (message->sequence == 0) {
        awaited_ = 0;
      } else {
        --awaited_;
        if (message->delivery != ++delivered_)
          return Error(Reason::kLogUnavailable, "a message from NATS was lost on its way");
        // A server that lacks the first entry asked for starts at its own end, which is earlier.
        if (message->sequence >= from_)
          return Log::Entry{message->sequence, std::move(message->bytes)};
      }
    }
  }

 private:
  absl::Status Pull() {
    const nlohmann::json request = {
        {"batch", kPullMessages}, {"max_bytes", kPullBytes}, {"expires", kPullLife.count()}};
    awaited_ = kPullMessages;
    overdue_at_ = Clock::now() + kPullLife + kPullGrace;
    return mailbox_.Send("$JS.API.CONSUMER.MSG.NEXT." + consumer_, request.dump());
  }

  NatsConnection::Mailbox mailbox_;
  const std::string consumer_;
  const std::string deletion_;
  const uint64_t from_;
  int awaited_ = 0;  // So many messages of the current request may still come.
  Clock::time_point overdue_at_;
  uint64_t delivered_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Log::Reader>> ReadSubject(JetStream& jetstream,
                                                         const std::string& stream,
                                                         const std::string& subject,
                                                         uint64_t from) {
  LINKREC_ASSIGN_OR_RETURN(auto connection, jetstream.Connected());
  auto reader = std::make_unique<NatsReader>(std::move(connection), stream, from);
  // The reader keeps track of its own position, so NATS needs no acknowledgements.
  const nlohmann::json config = {{"description", kFormatPrefix + std::to_string(kLogFormat)},
                                 {"filter_subject", subject},
                                 {"deliver_policy", "by_start_sequence"},
                                 {"opt_start_seq", from},
                                 {"ack_policy", "none"},
                                 {"inactive_threshold", kConsumerPatience.count()},
                                 {"mem_storage", true},
                                 {"num_replicas", 1}};
  LINKREC_RETURN_IF_ERROR(jetstream
                              .Ask("read the stream " + stream,
                                   "CONSUMER.CREATE." + reader->consumer(),
                                   {{"stream_name", stream}, {"config", config}})
                              .status());
  return reader;
}

absl::StatusOr<bool> HasOlderConsumers(JetStream& jetstream, const std::string& stream) {
  LINKREC_ASSIGN_OR_RETURN(const JetStream::Consumers consumers, jetstream.ListConsumers(stream));
  return !consumers.complete ||
         !std::ranges::all_of(consumers.descriptions, AnnouncesCurrentFormat);
}

}  // namespace linkrec

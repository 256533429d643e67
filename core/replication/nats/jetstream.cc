#include "core/replication/nats/jetstream.h"

#include <algorithm>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "core/base/error.h"

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::json;
using Mailbox = NatsConnection::Mailbox;
using std::chrono::milliseconds;

constexpr char kApi[] = "$JS.API.";
constexpr milliseconds kRequestPatience(2000);
// A cluster waits four seconds for its servers before it lists a consumer as missing.
constexpr milliseconds kListPatience(6000);
constexpr milliseconds kPublishPatience(3000);
constexpr milliseconds kPublishInterval(100);
constexpr std::chrono::nanoseconds kDuplicateWindow = std::chrono::minutes(2);
constexpr uint64_t kMostDeletionsAtOnce = 128;
// Overwriting takes NATS longer, and writes wait behind it.
constexpr uint64_t kMostErasuresAtOnce = 16;

// These are JetStream's numbers for the errors that matter here.
enum ErrorCode {
  kNoError = 0,
  kAccountFull = 10002,
  kServerFull = 10023,
  kNoMessage = 10037,
  kNoSequence = 10043,
  kStorageFull = 10047,
  kDeletionFailed = 10057,
  kStreamExists = 10058,
  kNoStream = 10059,
  kSubjectsOverlap = 10065,
  kWrongLastSequence = 10071,
  kNotClustered = 10074,
};

int CodeOf(const Json& answer) {
  return answer.contains("error") ? answer["error"].value("err_code", -1) : kNoError;
}

absl::Status Cannot(std::string_view doing, std::string_view cause) {
  return Error(Reason::kLogUnavailable, "NATS cannot {}: {}", doing, cause);
}

absl::Status StatusOf(std::string_view doing, const Json& answer) {
  const int code = CodeOf(answer);
  if (code == kNoError) return absl::OkStatus();
  if (code == kNoStream)
    return absl::NotFoundError(fmt::format("NATS cannot {}: the stream is not there", doing));
  if (code == kAccountFull || code == kServerFull || code == kStorageFull) {
    return Error(Reason::kDiskFull, "NATS has no room left; raise {}, and try again",
                 code == kAccountFull ? "the storage limit of linkrec's account there"
                                      : "max_file_store on all its servers");
  }
  return Cannot(doing, answer["error"].value("description", "it gives no reason"));
}

// A deletion also counts as successful if the message was already gone.
absl::Status StatusOfDeletion(const Json& answer) {
  absl::Status status = StatusOf("delete a message", answer);
  const auto says = [&](const char* text) { return absl::StrContains(status.message(), text); };
  const bool gone = CodeOf(answer) == kNoSequence ||
                    (CodeOf(answer) == kDeletionFailed &&
                     (says("no message found") || says("not found") || says("deleted message")));
  return gone ? absl::OkStatus() : status;
}

// A request that nobody listens for gets an answer that reports an error, like one that is refused.
// So if this function itself fails, the request may or may not have taken effect.
absl::StatusOr<Json> AnswerIn(Mailbox& mailbox, std::string_view doing, Clock::time_point limit) {
  LINKREC_ASSIGN_OR_RETURN(const auto message, mailbox.Receive(limit));
  if (!message) return Cannot(doing, "it does not answer");
  if (message->status == NatsMessage::kNoResponders)
    return Json{{"error", {{"description", "JetStream is off there, or has no leader"}}}};
  Json answer = Json::parse(message->bytes, nullptr, /*allow_exceptions=*/false);
  if (!answer.is_object()) return Cannot(doing, "its answer is not JetStream's");
  return answer;
}

}  // namespace

absl::StatusOr<size_t> JetStream::MostBytes() {
  LINKREC_ASSIGN_OR_RETURN(const auto connection, Connected());
  return std::clamp<size_t>(connection->most_payload_bytes() / 2, 1024, 256 << 10);
}

absl::StatusOr<Json> JetStream::Exchange(std::string_view doing, const std::string& call,
                                         const Json& request) {
  LINKREC_ASSIGN_OR_RETURN(auto connection, Connected());
  Mailbox mailbox(std::move(connection));
  LINKREC_RETURN_IF_ERROR(mailbox.Send(kApi + call, request.is_null() ? "" : request.dump()));
  return AnswerIn(mailbox, doing, Clock::now() + kRequestPatience);
}

absl::StatusOr<Json> JetStream::Ask(std::string_view doing, const std::string& call,
                                    const Json& request) {
  LINKREC_ASSIGN_OR_RETURN(Json answer, Exchange(doing, call, request));
  LINKREC_RETURN_IF_ERROR(StatusOf(doing, answer));
  return answer;
}

absl::Status JetStream::AddStream(const std::string& name, int copies, Json config) {
  absl::Status existing = Describe(name).status();
  if (!absl::IsNotFound(existing)) return existing;
  config["name"] = name;
  config["num_replicas"] = copies;
  config["storage"] = "file";
  // Should the account's space run out, a write fails, and nothing old is dropped.
  config["discard"] = "new";
  config["duplicate_window"] = kDuplicateWindow.count();
  const std::string doing = "create the stream " + name;
  LINKREC_ASSIGN_OR_RETURN(Json answer, Exchange(doing, "STREAM.CREATE." + name, config));
  // Only a lone server may keep one copy. Several that are no cluster would each get their own log.
  if (CodeOf(answer) == kNotClustered && dialer_->server_count() == 1) {
    config["num_replicas"] = 1;
    LINKREC_ASSIGN_OR_RETURN(answer, Exchange(doing, "STREAM.CREATE." + name, config));
  }
  return CodeOf(answer) == kStreamExists ? absl::OkStatus() : StatusOf(doing, answer);
}

absl::StatusOr<JetStream::Stream> JetStream::Describe(const std::string& stream,
                                                      const std::string& filter) {
  LINKREC_ASSIGN_OR_RETURN(const Json answer,
                           Ask("describe the stream " + stream, "STREAM.INFO." + stream,
                               filter.empty() ? Json() : Json{{"subjects_filter", filter}}));
  const Json config = answer.value("config", Json::object());
  const Json state = answer.value("state", Json::object());
  const bool copied = config.value("num_replicas", 1) > 1;
  // Without a leader any member may answer, with what it happens to have.
  if (copied && answer.value("cluster", Json::object()).value("leader", "").empty()) {
    return Error(Reason::kLogUnavailable,
                 "the NATS stream {} has no leader; if that lasts, most of its servers are down, "
                 "or over their max_file_store",
                 stream);
  }
  // The library does not tell the server's version, but this field came with 2.10.
  may_be_old_cluster_ = copied && !answer.contains("ts");
  return Stream{config.value("subjects", std::vector<std::string>()),
                state.value("first_seq", uint64_t{0}), state.value("last_seq", uint64_t{0}),
                state.value("bytes", uint64_t{0}),
                state.value("subjects", std::map<std::string, uint64_t>())};
}

absl::StatusOr<JetStream::Consumers> JetStream::ListConsumers(const std::string& stream) {
  const std::string doing = "list the readers of the stream " + stream;
  Consumers consumers;
  for (size_t offset = 0; true;) {
    LINKREC_ASSIGN_OR_RETURN(auto connection, Connected());
    Mailbox mailbox(std::move(connection));
    LINKREC_RETURN_IF_ERROR(
        mailbox.Send(kApi + ("CONSUMER.LIST." + stream), Json{{"offset", offset}}.dump()));
    LINKREC_ASSIGN_OR_RETURN(Json answer, AnswerIn(mailbox, doing, Clock::now() + kListPatience));
    LINKREC_RETURN_IF_ERROR(StatusOf(doing, answer));
    const Json page = std::move(answer["consumers"]);
    for (const Json& consumer : page) {
      consumers.descriptions.push_back(
          consumer.value("config", Json::object()).value("description", ""));
    }
    consumers.complete = answer["missing"].empty();
    // A short page is the last. The field "total" is no guide, since some clusters count one page.
    const size_t page_size = answer.value("limit", size_t{0});
    if (!consumers.complete || page.empty() || page.size() < page_size) return consumers;
    // The pages overlap, because each consumer that is deleted meanwhile moves the later ones up.
    offset += (page.size() + 1) / 2;
  }
}

// A client cannot ask for max_file_store. But when a stream is updated, NATS checks its new size
// against the limits first, and then refuses the update anyway if a subject is another stream's.
absl::StatusOr<bool> JetStream::CouldReserve(uint64_t bytes, const std::string& stream,
                                             const std::string& foreign_subject) {
  constexpr char kDoing[] = "say how much room it has";
  LINKREC_ASSIGN_OR_RETURN(Json described, Ask(kDoing, "STREAM.INFO." + stream, Json()));
  Json& config = described["config"];
  config["max_bytes"] = bytes;
  config["subjects"].push_back(foreign_subject);
  LINKREC_ASSIGN_OR_RETURN(const Json answer, Exchange(kDoing, "STREAM.UPDATE." + stream, config));
  const absl::Status status = StatusOf(kDoing, answer);
  if (absl::IsResourceExhausted(status)) return false;
  if (CodeOf(answer) != kSubjectsOverlap) LINKREC_RETURN_IF_ERROR(status);
  return true;
}

absl::StatusOr<uint64_t> JetStream::Publish(const std::string& subject, const std::string& id,
                                            std::string_view bytes) {
  return Store(subject, {"Nats-Msg-Id", id}, bytes, /*may_repeat=*/!may_be_old_cluster_);
}

absl::StatusOr<uint64_t> JetStream::Replace(const std::string& subject, uint64_t expected,
                                            std::string_view bytes) {
  return Store(subject, {"Nats-Expected-Last-Subject-Sequence", std::to_string(expected)}, bytes,
               /*may_repeat=*/false);
}

absl::StatusOr<uint64_t> JetStream::Store(const std::string& subject, const NatsHeader& header,
                                          std::string_view bytes, bool may_repeat) {
  constexpr char kDoing[] = "confirm a message, which may yet be stored";
  const auto send = [&](std::shared_ptr<NatsConnection> connection) -> absl::StatusOr<Json> {
    Mailbox mailbox(std::move(connection));
    LINKREC_RETURN_IF_ERROR(mailbox.Send(subject, bytes, header));
    return AnswerIn(mailbox, kDoing, Clock::now() + kPublishPatience / (may_repeat ? 2 : 1));
  };
  const auto end = Clock::now() + kPublishPatience;
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(auto connection, Connected());
    const absl::StatusOr<Json> answer = send(std::move(connection));
    absl::Status status = answer.ok() ? StatusOf(kDoing, *answer) : answer.status();
    if (status.ok()) {
      // A duplicate of a message that is not stored yet has no sequence number.
      if (const uint64_t sequence = answer->value("seq", uint64_t{0}); sequence > 0)
        return sequence;
      status = Cannot(kDoing, "it is still at it");
    }
    // Each message that finds a cluster full makes the stream's leader resign.
    const bool hopeless =
        answer.ok() ? absl::IsResourceExhausted(status) || CodeOf(*answer) == kWrongLastSequence
                    : !may_repeat;
    if (hopeless) return status;
    std::this_thread::sleep_for(kPublishInterval);
    if (Clock::now() > end) return status;
  }
}

JetStream::Found JetStream::Find(const std::string& stream, const Json& request) {
  constexpr char kDoing[] = "get a message";
  LINKREC_ASSIGN_OR_RETURN(Json answer, Exchange(kDoing, "STREAM.MSG.GET." + stream, request));
  if (CodeOf(answer) == kNoMessage) return std::nullopt;
  LINKREC_RETURN_IF_ERROR(StatusOf(kDoing, answer));
  const Json& message = answer["message"];
  Stored stored;
  absl::Time time;
  if (!message.is_object() || !absl::Base64Unescape(message.value("data", ""), &stored.bytes) ||
      !absl::ParseTime(absl::RFC3339_full, message.value("time", ""), &time, nullptr)) {
    return Cannot(kDoing, "its answer is not JetStream's");
  }
  stored.sequence = message.value("seq", uint64_t{0});
  stored.time = absl::ToChronoTime(time);
  return stored;
}

JetStream::Found JetStream::Get(const std::string& stream, uint64_t sequence) {
  return Find(stream, {{"seq", sequence}});
}

JetStream::Found JetStream::GetLast(const std::string& stream, const std::string& subject) {
  return Find(stream, {{"last_by_subj", subject}});
}

JetStream::Found JetStream::GetNext(const std::string& stream, const std::string& subject,
                                    uint64_t from) {
  return Find(stream, {{"seq", from}, {"next_by_subj", subject}});
}

absl::StatusOr<uint64_t> JetStream::Erase(const std::string& stream, uint64_t first, uint64_t end) {
  return Delete(stream, first, std::min(end, first + kMostErasuresAtOnce), /*overwrite=*/true);
}

absl::StatusOr<uint64_t> JetStream::Drop(const std::string& stream, uint64_t first, uint64_t end) {
  // To NATS, a purge up to 0 or 1 means everything.
  if (end <= std::max<uint64_t>(first, 1)) return end;
  if (!may_be_old_cluster_) {
    LINKREC_RETURN_IF_ERROR(
        Ask("trim the stream " + stream, "STREAM.PURGE." + stream, {{"seq", end}}).status());
    return end;
  }
  return Delete(stream, first, std::min(end, first + kMostDeletionsAtOnce), /*overwrite=*/false);
}

absl::StatusOr<uint64_t> JetStream::Delete(const std::string& stream, uint64_t first, uint64_t end,
                                           bool overwrite) {
  LINKREC_ASSIGN_OR_RETURN(auto connection, Connected());
  Mailbox mailbox(std::move(connection));
  for (uint64_t sequence = first; sequence < end; ++sequence) {
    LINKREC_RETURN_IF_ERROR(mailbox.Send(kApi + ("STREAM.MSG.DELETE." + stream),
                                         Json{{"seq", sequence}, {"no_erase", !overwrite}}.dump()));
  }
  for (uint64_t sequence = first; sequence < end; ++sequence) {
    LINKREC_ASSIGN_OR_RETURN(
        const Json answer, AnswerIn(mailbox, "delete a message", Clock::now() + kRequestPatience));
    LINKREC_RETURN_IF_ERROR(StatusOfDeletion(answer));
  }
  return end;
}

}  // namespace linkrec

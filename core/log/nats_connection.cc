#include "core/log/nats_connection.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/error.h"
#include "core/base/secrets.h"

namespace linkrec {
namespace {

using std::chrono::milliseconds;

constexpr int64_t kRequestMilliseconds = 2000;
constexpr milliseconds kPublishPatience(3000);
constexpr int64_t kSecond = 1'000'000'000;

absl::Status Setting(std::string_view flag, natsStatus status) {
  if (status == NATS_OK) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{}: {}", flag, natsStatus_GetText(status)));
}

absl::Status SetSecurity(const NatsOptions& given, natsOptions* options) {
  LINKREC_ASSIGN_OR_RETURN(std::string login,
                           ReadSecretFile("--nats-login-file", given.login_file));
  absl::StripAsciiWhitespace(&login);
  if (const size_t colon = login.find(':'); colon != std::string::npos) {
    natsOptions_SetUserInfo(options, login.substr(0, colon).c_str(),
                            login.substr(colon + 1).c_str());
  } else if (!login.empty()) {
    natsOptions_SetToken(options, login.c_str());
  }
  if (!given.credentials_file.empty()) {
    LINKREC_RETURN_IF_ERROR(ReadSecretFile("--nats-credentials", given.credentials_file).status());
    natsOptions_SetUserCredentialsFromFiles(options, given.credentials_file.c_str(), nullptr);
  }
  if (given.urls.find("tls://") != std::string::npos ||
      !(given.ca_file + given.certificate_file).empty()) {
    LINKREC_RETURN_IF_ERROR(Setting("--log", natsOptions_SetSecure(options, true)));
  }
  if (!given.ca_file.empty()) {
    LINKREC_RETURN_IF_ERROR(Setting(
        "--nats-tls-ca", natsOptions_LoadCATrustedCertificates(options, given.ca_file.c_str())));
  }
  if ((given.certificate_file + given.key_file).empty()) return absl::OkStatus();
  return Setting("--nats-tls-cert and --nats-tls-key",
                 natsOptions_LoadCertificatesChain(options, given.certificate_file.c_str(),
                                                   given.key_file.c_str()));
}

class NatsReader final : public Log::Reader {
 public:
  NatsReader(std::shared_ptr<NatsConnection> connection, natsSubscription* subscription)
      : connection_(std::move(connection)), subscription_(subscription) {}

  absl::StatusOr<std::optional<Log::Entry>> Next(milliseconds wait) override {
    uint64_t queued = 0;
    natsSubscription_QueuedMsgs(subscription_.get(), &queued);
    if (queued == 0 && wait.count() == 0) return std::nullopt;
    natsMsg* received = nullptr;
    const natsStatus status = natsSubscription_NextMsg(&received, subscription_.get(),
                                                       std::max<int64_t>(wait.count(), 1));
    if (status == NATS_TIMEOUT) return std::nullopt;
    LINKREC_RETURN_IF_ERROR(NatsStatus("read", status));
    const NatsMessage message(received);
    jsMsgMetaData* about = nullptr;
    LINKREC_RETURN_IF_ERROR(NatsStatus("read", natsMsg_GetMetaData(&about, received)));
    const Owned<jsMsgMetaData, jsMsgMetaData_Destroy> owned(about);
    return Log::Entry{about->Sequence.Stream, BytesOf(message)};
  }

 private:
  std::shared_ptr<NatsConnection> connection_;
  Owned<natsSubscription, natsSubscription_Destroy> subscription_;
};

}  // namespace

absl::Status NatsStatus(std::string_view doing, natsStatus status) {
  if (status == NATS_OK) return absl::OkStatus();
  if (status == NATS_NOT_FOUND)
    return absl::NotFoundError(fmt::format("NATS cannot {}: it is not there", doing));
  // The library's text is "(file:line): cause", or of an earlier failure.
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  std::string_view cause = text != nullptr && last == status ? text : natsStatus_GetText(status);
  if (cause.starts_with('(')) cause.remove_prefix(std::min(cause.find("): ") + 3, cause.size()));
  if (cause.empty()) cause = natsStatus_GetText(status);
  // A replica with wrong credentials will never catch up, and should not start to serve.
  const bool refused = status == NATS_CONNECTION_AUTH_FAILED || status == NATS_SSL_ERROR;
  return Error(refused ? Reason::kCatchingUp : Reason::kLogUnavailable, "NATS cannot {}: {}", doing,
               cause);
}

absl::StatusOr<ConnectionOptions> ConnectionOptionsFrom(const NatsOptions& given) {
  const std::vector<std::string> urls =
      absl::StrSplit(given.urls, absl::ByAnyChar(", "), absl::SkipEmpty());
  std::vector<const char*> pointers;
  for (const std::string& url : urls) {
    if (url.starts_with("nats://") || url.starts_with("tls://")) pointers.push_back(url.c_str());
  }
  // A URL can hold a password, so it is not repeated.
  if (urls.empty() || pointers.size() < urls.size()) {
    return absl::InvalidArgumentError(
        "--log: expected nats://HOST:PORT or tls://HOST:PORT, or several with commas");
  }
  natsOptions* options = nullptr;
  LINKREC_RETURN_IF_ERROR(Setting("--log", natsOptions_Create(&options)));
  ConnectionOptions owned(options);
  LINKREC_RETURN_IF_ERROR(
      Setting("--log", natsOptions_SetServers(options, pointers.data(), pointers.size())));
  natsOptions_SetName(options, "linkrecd");
  natsOptions_SetIgnoreDiscoveredServers(options, true);
  natsOptions_SetMaxReconnect(options, -1);
  natsOptions_SetReconnectWait(options, 250);
  natsOptions_SetPingInterval(options, 2000);
  natsOptions_SetWriteDeadline(options, 5000);
  natsOptions_SetFailRequestsOnDisconnect(options, true);
  natsOptions_SetSendAsap(options, true);
  // By default it prints; the calls that are affected fail anyway.
  natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  LINKREC_RETURN_IF_ERROR(SetSecurity(given, options));
  return owned;
}

absl::StatusOr<std::shared_ptr<NatsConnection>> NatsConnection::Open(natsOptions& options) {
  auto opened = std::make_shared<NatsConnection>();
  natsConnection* connection = nullptr;
  LINKREC_RETURN_IF_ERROR(NatsStatus("be reached", natsConnection_Connect(&connection, &options)));
  opened->connection_.reset(connection);
  jsOptions settings;
  jsOptions_Init(&settings);
  settings.Wait = kRequestMilliseconds;
  jsCtx* jetstream = nullptr;
  LINKREC_RETURN_IF_ERROR(
      NatsStatus("be used", natsConnection_JetStream(&jetstream, connection, &settings)));
  opened->jetstream_.reset(jetstream);
  return opened;
}

size_t NatsConnection::most_bytes() const {
  return std::clamp<int64_t>(natsConnection_GetMaxPayload(connection_.get()) / 2, 1024, 256 << 10);
}

int NatsConnection::ServerCount() const {
  char** urls = nullptr;
  int count = 0;
  natsConnection_GetServers(connection_.get(), &urls, &count);
  std::for_each_n(urls, count, std::free);
  std::free(static_cast<void*>(urls));
  return count;
}

absl::Status NatsConnection::AddStream(const std::string& name, jsStreamConfig config,
                                       std::vector<const char*> subjects) const {
  absl::Status existing = Describe(name).status();
  if (!absl::IsNotFound(existing)) return existing;
  config.Name = name.c_str();
  config.Subjects = subjects.data();
  config.SubjectsLen = subjects.size();
  config.Storage = js_FileStorage;
  // Should the account's space run out, a write fails, and nothing old is dropped.
  config.Discard = js_DiscardNew;
  config.Duplicates = 120 * kSecond;
  jsErrCode code{};
  natsStatus status = js_AddStream(nullptr, jetstream(), &config, nullptr, &code);
  // With several servers that are no cluster, each would get a log of its own.
  if (code == JSStreamReplicasNotSupportedErr && ServerCount() == 1) {
    config.Replicas = 1;
    status = js_AddStream(nullptr, jetstream(), &config, nullptr, &code);
  }
  return code == JSStreamNameExistErr ? absl::OkStatus()
                                      : NatsStatus("create the stream " + name, status);
}

absl::StatusOr<StreamInfo> NatsConnection::Describe(const std::string& stream,
                                                    const char* filter) const {
  jsOptions options;
  jsOptions_Init(&options);
  options.Stream.Info.SubjectsFilter = filter;
  jsStreamInfo* info = nullptr;
  LINKREC_RETURN_IF_ERROR(
      NatsStatus("describe the stream " + stream,
                 js_GetStreamInfo(&info, jetstream(), stream.c_str(), &options, nullptr)));
  StreamInfo owned(info);
  // Without a leader any member may answer, with what it happens to have.
  if (info->Cluster != nullptr && info->Config->Replicas > 1 &&
      (info->Cluster->Leader == nullptr || *info->Cluster->Leader == '\0')) {
    return Error(Reason::kLogUnavailable, "the NATS stream {} has no leader", stream);
  }
  return owned;
}

absl::StatusOr<uint64_t> NatsConnection::Publish(const std::string& subject, const std::string& id,
                                                 std::string_view bytes) const {
  jsPubOptions options;
  jsPubOptions_Init(&options);
  options.MsgId = id.c_str();
  options.MaxWait = kPublishPatience.count() / 2;
  const auto end = std::chrono::steady_clock::now() + kPublishPatience;
  while (true) {
    jsPubAck* answer = nullptr;
    // Or the library would keep the message, to send it who knows when.
    const natsStatus status = connected()
                                  ? js_Publish(&answer, jetstream(), subject.c_str(), bytes.data(),
                                               bytes.size(), &options, nullptr)
                                  : NATS_CONNECTION_DISCONNECTED;
    const Owned<jsPubAck, jsPubAck_Destroy> owned(answer);
    // A duplicate of a message that is not stored yet has no sequence number.
    if (status == NATS_OK && answer->Sequence > 0) return answer->Sequence;
    if (std::chrono::steady_clock::now() > end)
      return NatsStatus("confirm a message, which may yet be stored",
                        status == NATS_OK ? NATS_TIMEOUT : status);
    std::this_thread::sleep_for(milliseconds(100));
  }
}

absl::StatusOr<NatsMessage> NatsConnection::Get(const std::string& stream,
                                                uint64_t sequence) const {
  natsMsg* message = nullptr;
  LINKREC_RETURN_IF_ERROR(
      NatsStatus("get a message",
                 js_GetMsg(&message, jetstream(), stream.c_str(), sequence, nullptr, nullptr)));
  return NatsMessage(message);
}

absl::StatusOr<NatsMessage> NatsConnection::GetLast(const std::string& stream,
                                                    const std::string& subject) const {
  natsMsg* message = nullptr;
  LINKREC_RETURN_IF_ERROR(NatsStatus(
      "get a message",
      js_GetLastMsg(&message, jetstream(), stream.c_str(), subject.c_str(), nullptr, nullptr)));
  return NatsMessage(message);
}

absl::StatusOr<std::unique_ptr<Log::Reader>> NatsConnection::Read(const std::string& stream,
                                                                  const std::string& subject,
                                                                  uint64_t from) {
  // The reader keeps its own place, so NATS need not.
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Stream = stream.c_str();
  options.Config.DeliverPolicy = js_DeliverByStartSequence;
  options.Config.OptStartSeq = from;
  options.Config.AckPolicy = js_AckNone;
  options.Config.FlowControl = true;
  options.Config.Heartbeat = 5 * kSecond;
  options.Config.InactiveThreshold = 5 * kSecond;
  options.Config.MemoryStorage = true;
  options.Config.Replicas = 1;
  natsSubscription* subscription = nullptr;
  LINKREC_RETURN_IF_ERROR(NatsStatus(
      "read the stream " + stream,
      js_SubscribeSync(&subscription, jetstream(), subject.c_str(), nullptr, &options, nullptr)));
  natsSubscription_SetPendingLimits(subscription, -1, 256 << 20);
  return std::make_unique<NatsReader>(shared_from_this(), subscription);
}

absl::Status NatsConnection::Purge(const std::string& stream, const char* subject,
                                   uint64_t before) const {
  jsOptions options;
  jsOptions_Init(&options);
  options.Stream.Purge.Subject = subject;
  options.Stream.Purge.Sequence = before;
  return NatsStatus("trim the stream " + stream,
                    js_PurgeStream(jetstream(), stream.c_str(), &options, nullptr));
}

}  // namespace linkrec

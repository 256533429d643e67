#include "core/replication/nats/nats_dialer.h"

#include <algorithm>
#include <array>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/replication/nats/handshake_guard.h"

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr int kDefaultPort = 4222;
constexpr milliseconds kHandshakePatience(2000);
constexpr milliseconds kRoundInterval(200);

bool UsesTls(const NatsOptions& given) {
  return given.urls.find("tls://") != std::string::npos ||
         !(given.ca_file + given.certificate_file).empty();
}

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
  if (UsesTls(given)) {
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

// Returns the URL's host and port, without the password that it may hold.
std::string AddressOf(const std::string& url) {
  const size_t at = url.rfind('@');
  const std::string rest = url.substr(at == std::string::npos ? url.find("://") + 3 : at + 1);
  return rest.substr(0, rest.find('/'));
}

int PortOf(const std::string& address) {
  const size_t colon = address.rfind(':');
  int port = 0;
  const bool given =
      colon != std::string::npos && absl::SimpleAtoi(address.substr(colon + 1), &port) && port > 0;
  return given ? port : kDefaultPort;
}

// Returns why the library call that this thread has just made failed.
std::string CauseOf(natsStatus status) {
  // The library's text has the form "(file:line): cause", and may be that of an earlier failure.
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  std::string_view cause = text != nullptr && last == status ? text : natsStatus_GetText(status);
  if (cause.starts_with('(')) cause.remove_prefix(std::min(cause.find("): ") + 3, cause.size()));
  return std::string(cause.empty() ? natsStatus_GetText(status) : cause);
}

// Returns true if the server ended the connection when its answer to the login was due. Each
// version of the library reports that in its own way. A proxy that hangs up before the greeting
// must not count.
bool WasHungUpOn(natsStatus status, std::string_view cause) {
  if (status != NATS_CONNECTION_CLOSED)
    return cause.ends_with("got ''") || cause.starts_with("SSL_");
  std::array<char, 2048> calls{};
  nats_GetLastErrorStack(calls.data(), calls.size());
  return std::string_view(calls.data()).find("_sendConnect") != std::string_view::npos;
}

}  // namespace

absl::StatusOr<std::unique_ptr<NatsDialer>> NatsDialer::Make(const NatsOptions& given) {
  std::vector<std::string> urls =
      absl::StrSplit(given.urls, absl::ByAnyChar(", "), absl::SkipEmpty());
  const auto has_scheme = [](const std::string& url) {
    return url.starts_with("nats://") || url.starts_with("tls://");
  };
  // A URL can hold a password, so the message does not repeat it.
  if (urls.empty() || !std::ranges::all_of(urls, has_scheme)) {
    return absl::InvalidArgumentError(
        "--log: expected nats://HOST:PORT or tls://HOST:PORT, or several with commas");
  }

  natsOptions* options = nullptr;
  LINKREC_RETURN_IF_ERROR(Setting("--log", natsOptions_Create(&options)));
  Owned<natsOptions, natsOptions_Destroy> owned(options);
  natsOptions_SetName(options, "linkrecd");
  natsOptions_SetIgnoreDiscoveredServers(options, true);
  // The library's own reconnecting would not be watched by a HandshakeGuard, and would hold back
  // messages to send them at some unknown later time.
  natsOptions_SetAllowReconnect(options, false);
  // This limit is longer than the HandshakeGuard's, so that the guard normally acts first.
  natsOptions_SetTimeout(options, kHandshakePatience.count() + 1000);
  natsOptions_SetPingInterval(options, 2000);
  natsOptions_SetWriteDeadline(options, 5000);
  natsOptions_SetSendAsap(options, true);
  // The default handler prints the error, which is needless because the affected calls fail.
  natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  LINKREC_RETURN_IF_ERROR(SetSecurity(given, options));
  return std::unique_ptr<NatsDialer>(new NatsDialer(given, std::move(urls), std::move(owned)));
}

NatsDialer::NatsDialer(const NatsOptions& given, std::vector<std::string> urls,
                       Owned<natsOptions, natsOptions_Destroy> options)
    : urls_(std::move(urls)),
      uses_tls_(UsesTls(given)),
      has_certificate_(!given.certificate_file.empty()),
      options_(std::move(options)),
      next_url_(std::random_device()()) {}

absl::StatusOr<std::shared_ptr<NatsConnection>> NatsDialer::Connected() {
  if (!mutex_.TryLockFor(kHandshakePatience))
    return Error(Reason::kLogUnavailable, "NATS cannot be reached: no server answers");
  const TimedMutexLock lock(mutex_, std::adopt_lock);
  if (connection_ != nullptr && !connection_->lost()) return connection_;
  connection_ = nullptr;
  if (Clock::now() < next_round_) return failure_;
  failure_ = absl::OkStatus();
  for (size_t tried = 0; tried < urls_.size(); ++tried) {
    auto dialed = Dial(urls_[next_url_++ % urls_.size()]);
    if (dialed.ok()) return connection_ = *std::move(dialed);
    // One server's refusal tells the operator more than another's absence, so it is kept.
    if (!HasReason(failure_, Reason::kCatchingUp)) failure_ = dialed.status();
  }
  next_round_ = Clock::now() + kRoundInterval;
  return failure_;
}

absl::StatusOr<std::shared_ptr<NatsConnection>> NatsDialer::Dial(const std::string& url) {
  const std::string address = AddressOf(url);
  auto connection = std::make_shared<NatsConnection>();
  const HandshakeGuard guard(PortOf(address), kHandshakePatience);
  natsStatus status = natsOptions_SetURL(options_.get(), url.c_str());
  if (status == NATS_OK) status = connection->Connect(*options_);
  if (status == NATS_OK) return connection;

  const std::string cause = CauseOf(status);
  const auto failure = [&](Reason reason, std::string_view text) {
    return Error(reason, "NATS cannot be reached at {}: {}", address, text);
  };
  if (guard.has_intervened())
    return failure(Reason::kLogUnavailable, "it took the connection, and then did not answer");
  if (status == NATS_CONNECTION_AUTH_FAILED) {
    return failure(Reason::kCatchingUp, cause + "; check --nats-login-file or --nats-credentials");
  }
  if (status == NATS_SSL_ERROR) {
    return failure(Reason::kCatchingUp,
                   cause +
                       "; check its certificate against --nats-tls-ca, and that it accepts "
                       "the certificate of --nats-tls-cert");
  }
  // In TLS 1.3 a server judges the client's certificate when the client is already done with the
  // handshake, and the library then only sees that no proper answer came.
  if (uses_tls_ && WasHungUpOn(status, cause)) {
    return failure(Reason::kCatchingUp,
                   has_certificate_
                       ? "it hung up after the TLS handshake, as it does when it refuses this "
                         "replica's certificate; check --nats-tls-cert, and NATS's log"
                       : "it hung up after the TLS handshake, as it does when it wants a "
                         "certificate; give --nats-tls-cert and --nats-tls-key");
  }
  return failure(Reason::kLogUnavailable, cause);
}

}  // namespace linkrec

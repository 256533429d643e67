#include "client/cli/connection_flags.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "core/base/error.h"
#include "core/base/secrets.h"

namespace linkrec {
namespace {

std::string Variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no thread has started
  return value == nullptr || *value == '\0' ? otherwise : value;
}

bool IsOn(const char* name) {
  const std::string value = absl::AsciiStrToLower(Variable(name, "0"));
  return value != "0" && value != "false" && value != "no" && value != "off";
}

}  // namespace

void ConnectionFlags::Declare(CommandSpec& root) {
  server_ = Variable("LINKREC_SERVER", server_);
  token_ = Variable("LINKREC_TOKEN");
  tls_ = IsOn("LINKREC_TLS");
  plaintext_ = IsOn("LINKREC_PLAINTEXT");
  ca_file_ = Variable("LINKREC_TLS_CA");
  certificate_file_ = Variable("LINKREC_TLS_CERT");
  key_file_ = Variable("LINKREC_TLS_KEY");
  server_name_ = Variable("LINKREC_TLS_SERVER_NAME");
  root.Text("--server HOST:PORT", server_, "Where linkrecd listens; several replicas with commas")
      .Real("--timeout SECONDS", timeout_, 0.001, 1e6,
            "Give up on a call that is not a stream after this long")
      .Text("--token-file FILE", token_file_, "Holds the token; or set LINKREC_TOKEN")
      .Flag("--tls", tls_, "Use TLS; each of the --tls- flags does too")
      .Text("--tls-ca FILE", ca_file_, "Trust this CA instead of the system's")
      .Text("--tls-cert FILE", certificate_file_, "The client's certificate, for mutual TLS")
      .Text("--tls-key FILE", key_file_, "Its private key")
      .Text("--tls-server-name NAME", server_name_,
            "The name in the server's certificate, if not its host")
      .Flag("--plaintext", plaintext_, "Send the token without TLS even to another machine");
}

absl::StatusOr<ClientOptions> ConnectionFlags::Options() const {
  ClientOptions options{.address = server_,
                        .timeout = std::chrono::milliseconds(std::llround(1000 * timeout_)),
                        .token = token_,
                        .plaintext_token = plaintext_};
  // This file may be missing: a server that needs no token, or is starting, has not made it.
  std::error_code unknown;
  if (const std::string usual = Variable("LINKREC_TOKEN_FILE");
      token_.empty() && token_file_.empty() && !usual.empty() &&
      (std::filesystem::exists(usual, unknown) || unknown)) {
    LINKREC_ASSIGN_OR_RETURN(options.token, ReadSecretFile("LINKREC_TOKEN_FILE", usual));
  } else if (!token_file_.empty()) {
    LINKREC_ASSIGN_OR_RETURN(options.token, ReadSecretFile("--token-file", token_file_));
  }
  absl::StripAsciiWhitespace(&options.token);

  if (certificate_file_.empty() != key_file_.empty()) {
    return absl::InvalidArgumentError("mutual TLS needs both --tls-cert and --tls-key");
  }
  if (!tls_ && (ca_file_ + certificate_file_ + server_name_).empty()) return options;
  TlsOptions& tls = options.tls.emplace(TlsOptions{.server_name = server_name_});
  LINKREC_ASSIGN_OR_RETURN(tls.ca, ReadSecretFile("--tls-ca", ca_file_));
  LINKREC_ASSIGN_OR_RETURN(tls.certificate, ReadSecretFile("--tls-cert", certificate_file_));
  LINKREC_ASSIGN_OR_RETURN(tls.key, ReadSecretFile("--tls-key", key_file_));
  return options;
}

}  // namespace linkrec

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/access/tokens.h"

namespace linkrec {

// As the operator gives them.
struct AccessSettings {
  std::string tokens;
  std::string tokens_file;
  std::string own_token_file;
  std::string certificate_file;
  std::string key_file;
  std::string client_ca_file;
  bool allow_anyone = false;
};

// Who may call a server.
struct Access {
  // Reads and checks the files, but for the own token's.
  static absl::StatusOr<Access> Load(const AccessSettings& settings);

  // Fail, and say what to do, if strangers could reach the address and would be let in.
  absl::Status CheckListen(const std::string& address) const;
  absl::Status CheckMetricsListen(const std::string& address) const;

  absl::Status Check(std::string_view token, Role needed) const {
    return needs_token ? tokens.Check(token, needed) : absl::OkStatus();
  }

  bool allow_anyone = false;
  bool needs_token = false;
  Tokens tokens;
  // In PEM. TLS is on if there is a certificate, and mutual if there is a CA.
  std::string certificate;
  std::string key;
  std::string client_ca;
};

}  // namespace linkrec

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/access/tokens.h"

namespace linkrec {

// The settings for access as the operator gives them, before any file is read.
struct AccessSettings {
  std::string tokens;
  std::string tokens_file;
  std::string own_token_file;
  std::string certificate_file;
  std::string key_file;
  std::string client_ca_file;
  bool allow_anyone = false;
};

// Decides who may call a server.
struct Access {
  // Reads and checks all files except the own token's, which AddOwnToken reads later.
  static absl::StatusOr<Access> Load(const AccessSettings& settings);

  // These fail, and say what to do, if strangers could reach the address and would be let in.
  absl::Status CheckListen(const std::string& address) const;
  absl::Status CheckMetricsListen(const std::string& address) const;

  absl::Status Check(std::string_view token, Role needed) const {
    return needs_token ? tokens.Check(token, needed) : absl::OkStatus();
  }

  bool allow_anyone = false;
  bool needs_token = false;
  Tokens tokens;
  // These are in PEM. TLS is on if there is a certificate, and is mutual if there is a CA.
  std::string certificate;
  std::string key;
  std::string client_ca;
};

}  // namespace linkrec

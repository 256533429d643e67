#pragma once

#include "client/cli/command_line.h"

namespace linkrec {

// The flags that say how to reach the server.
class ConnectionFlags {
 public:
  // Declares the flags, with defaults from the environment.
  void Declare(CommandSpec& root);

  // Reads the files that the flags name.
  absl::StatusOr<ClientOptions> Options() const;

 private:
  std::string server_ = kDefaultAddress;
  double timeout_ = 0;
  std::string token_;
  std::string token_file_;
  bool tls_ = false;
  bool plaintext_ = false;
  std::string ca_file_;
  std::string certificate_file_;
  std::string key_file_;
  std::string server_name_;
};

}  // namespace linkrec

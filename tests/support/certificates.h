#pragma once

#include "tests/support/process.h"

namespace linkrec {

// A new CA, and a certificate from it for loopback and "linkrec", which serves a client too.
// libnats looks for an address among the names.
struct Certificates {
  Certificates() {
    const Words make = {
        "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
        "-nodes"};
    for (Words words :
         {Words{"-subj", "/CN=test CA", "-keyout", ca_key, "-out", ca},
          Words{"-subj", "/CN=linkrec", "-keyout", key, "-out", certificate, "-CA", ca, "-CAkey",
                ca_key, "-addext", "subjectAltName=IP:127.0.0.1,DNS:127.0.0.1,DNS:linkrec"}}) {
      words.insert(words.begin(), make.begin(), make.end());
      OutputOf(words);
    }
  }

  TempFolder folder;
  std::string ca = folder.path() / "ca.crt";
  std::string ca_key = folder.path() / "ca.key";
  std::string certificate = folder.path() / "tls.crt";
  std::string key = folder.path() / "tls.key";
};

}  // namespace linkrec

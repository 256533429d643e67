#include "server/access/access.h"

#include <openssl/pem.h>

#include <memory>

#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/secrets.h"

namespace linkrec {
namespace {

// Returns the first object of its type in PEM text, or null if there is none or it is encrypted.
template <typename T>
std::unique_ptr<T, void (*)(T*)> ReadPem(const std::string& text,
                                         T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                         void (*release)(T*)) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(BIO_new_mem_buf(text.data(), text.size()),
                                                        BIO_free);
  return {read(
              input.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr),
          release};
}

// Returns what is wrong with the TLS files, or null. gRPC would only say that it cannot listen.
const char* TlsFault(const Access& access) {
  if (access.certificate.empty() && access.key.empty() && access.client_ca.empty()) return nullptr;
  if (access.certificate.empty() || access.key.empty())
    return "TLS needs both --tls-cert and --tls-key";
  const auto certificate = ReadPem(access.certificate, PEM_read_bio_X509, X509_free);
  const auto key = ReadPem(access.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (certificate == nullptr) return "--tls-cert: the file has no certificate in PEM";
  if (key == nullptr) return "--tls-key: the file has no private key in PEM, without a passphrase";
  if (X509_check_private_key(certificate.get(), key.get()) != 1)
    return "--tls-key: is not the key of --tls-cert";
  if (!access.client_ca.empty() &&
      ReadPem(access.client_ca, PEM_read_bio_X509, X509_free) == nullptr) {
    return "--tls-client-ca: the file has no certificate in PEM";
  }
  return nullptr;
}

absl::Status Refusal(const std::string& address, std::string_view remedy) {
  return absl::FailedPreconditionError(fmt::format(
      "other machines could reach {}, so it needs credentials: {}. To let in whoever can reach it, "
      "give --insecure-allow-anyone",
      address, remedy));
}

}  // namespace

absl::StatusOr<Access> Access::Load(const AccessSettings& settings) {
  Access access{.allow_anyone = settings.allow_anyone};
  if (!settings.tokens.empty())
    LINKREC_RETURN_IF_ERROR(access.tokens.Parse("the setting tokens", settings.tokens));
  if (!settings.tokens_file.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const std::string text,
                             ReadSecretFile("--tokens-file", settings.tokens_file));
    LINKREC_RETURN_IF_ERROR(access.tokens.Parse(settings.tokens_file, text));
  }
  LINKREC_ASSIGN_OR_RETURN(access.certificate,
                           ReadSecretFile("--tls-cert", settings.certificate_file));
  LINKREC_ASSIGN_OR_RETURN(access.key, ReadSecretFile("--tls-key", settings.key_file));
  LINKREC_ASSIGN_OR_RETURN(access.client_ca,
                           ReadSecretFile("--tls-client-ca", settings.client_ca_file));
  if (const char* fault = TlsFault(access)) return absl::InvalidArgumentError(fault);
  if (access.allow_anyone && !(access.tokens.empty() && access.client_ca.empty())) {
    return absl::InvalidArgumentError(
        "--insecure-allow-anyone does not go with tokens or --tls-client-ca");
  }
  access.needs_token =
      !access.tokens.empty() || (!settings.own_token_file.empty() && !access.allow_anyone);
  return access;
}

absl::Status Access::CheckListen(const std::string& address) const {
  LINKREC_RETURN_IF_ERROR(HostOf(address).status());
  if (IsLoopback(address) || allow_anyone || needs_token || !client_ca.empty())
    return absl::OkStatus();
  return Refusal(
      address,
      "give --tokens-file with lines such as admin:TOKEN, or the same in LINKRECD_TOKENS, "
      "or --own-token-file to have a token made, or --tls-client-ca");
}

absl::Status Access::CheckMetricsListen(const std::string& address) const {
  if (address.empty()) return absl::OkStatus();
  if (address.starts_with('['))
    return absl::InvalidArgumentError("--metrics-listen: takes only IPv4");
  LINKREC_RETURN_IF_ERROR(HostOf(address).status());
  if (IsLoopback(address) || allow_anyone || needs_token) return absl::OkStatus();
  return Refusal(address, "give --tokens-file with a line such as metrics:TOKEN");
}

}  // namespace linkrec

#include "core/engine/sha256.h"

#include <openssl/evp.h>
#include <openssl/params.h>

#include <array>
#include <optional>

namespace linkrec {
namespace {

const unsigned char* BytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (context_ == nullptr || EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) != 1)
    throw std::bad_alloc();
}

void Sha256::Add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Sha256::Finish() {
  std::string digest(32, '\0');
  EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

std::string Sha256::Of(std::string_view bytes) {
  Sha256 hash;
  hash.Add(bytes);
  return hash.Finish();
}

// Setting up a key takes several times as long as a short message, so each thread keeps its last.
std::string HmacSha256(std::string_view key, std::string_view bytes) {
  thread_local std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> context(nullptr,
                                                                            EVP_MAC_CTX_free);
  thread_local std::optional<std::string> last_key;
  const auto require = [](bool succeeded) {
    if (succeeded) return;
    last_key.reset();
    throw std::bad_alloc();
  };
  if (last_key != key) {
    last_key.reset();
    const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> hmac(EVP_MAC_fetch(nullptr, "HMAC", nullptr),
                                                            EVP_MAC_free);
    require(hmac != nullptr);
    context.reset(EVP_MAC_CTX_new(hmac.get()));
    std::string hash = "SHA256";
    const std::array settings = {OSSL_PARAM_construct_utf8_string("digest", hash.data(), 0),
                                 OSSL_PARAM_construct_end()};
    require(context != nullptr &&
            EVP_MAC_init(context.get(), BytesOf(key), key.size(), settings.data()) == 1);
    last_key = key;
  }
  std::string digest(32, '\0');
  size_t length = 0;
  require(EVP_MAC_init(context.get(), nullptr, 0, nullptr) == 1 &&
          EVP_MAC_update(context.get(), BytesOf(bytes), bytes.size()) == 1 &&
          EVP_MAC_final(context.get(), reinterpret_cast<unsigned char*>(digest.data()), &length,
                        digest.size()) == 1);
  return digest;
}

}  // namespace linkrec

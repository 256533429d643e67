#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace linkrec {

// Of and Finish return the 32 bytes of the digest. A failure to start throws std::bad_alloc.
class Sha256 {
 public:
  static std::string Of(std::string_view bytes);

  Sha256();
  void Add(std::string_view bytes);
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// Returns the 32 bytes of the HMAC. A failure throws std::bad_alloc.
std::string HmacSha256(std::string_view key, std::string_view bytes);

}  // namespace linkrec

#include "core/engine/sha256.h"

#include "absl/strings/escaping.h"
#include "gtest/gtest.h"

namespace linkrec {
namespace {

// The expected values are from Python's module hmac.
TEST(HmacSha256, IsRightWhicheverKeyCameBefore) {
  const auto hex = [](std::string_view key, std::string_view bytes) {
    return absl::BytesToHexString(HmacSha256(key, bytes)).substr(0, 16);
  };
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(hex("one key", "a list"), "23565972b707722a");
    EXPECT_EQ(hex("one key", "another"), "8babf1891ec64368");
    EXPECT_EQ(hex("two key", "a list"), "1e3c133b152a0d4e");
  }
}

}  // namespace
}  // namespace linkrec

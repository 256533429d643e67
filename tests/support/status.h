// Assertions about absl::Status and absl::StatusOr.

#pragma once

#include <cstdlib>
#include <iostream>
#include <string>
#include <utility>

#include "core/base/error.h"
#include "gmock/gmock.h"

namespace linkrec {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value of a call that the test depends on. Ends the test program if there is none.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) {
    std::cerr << "unexpected failure: " << result.status() << '\n';
    std::abort();
  }
  return *std::move(result);
}

// Matches a failure with that reason whose message contains `text`.
MATCHER_P2(FailsWith, reason, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  return !status.ok() && ReasonOf(status) == reason &&
         MessageOf(status).find(text) != std::string::npos;
}

// Matches any failure whose message contains `text`.
MATCHER_P(FailsSaying, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status;
  return !status.ok() && MessageOf(status).find(text) != std::string::npos;
}

}  // namespace linkrec

#define ASSERT_OK(expression) ASSERT_EQ(::linkrec::StatusOf(expression), absl::OkStatus())
#define EXPECT_OK(expression) EXPECT_EQ(::linkrec::StatusOf(expression), absl::OkStatus())

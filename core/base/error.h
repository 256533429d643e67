// Errors that reach users: an absl::Status that also carries a stable reason.

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "fmt/core.h"

namespace linkrec {

// Mirrors ErrorReason in proto/linkrec/v1/errors.proto, which says what each one means.
enum class Reason {
  kInvalidId,
  kInvalidGraphName,
  kInvalidField,
  kSelfLink,
  kLimitExceeded,
  kGraphNotFound,
  kGraphExists,
  kNodeNotFound,
  kDirectionMismatch,
  kRevisionNotReached,
  kStoreFull,
  kStorageFailed,
  kCannotTrain,
  kModelNotFound,
  kJobNotFound,
  kTooManyJobs,
  kTokenRefused,
  kRoleTooLow,
  kOverloaded,
  kOutOfMemory,
  kDiskFull,
  kBackupFailed,
  kLogUnavailable,
  kLogMismatch,
  kCatchingUp,
  kAttributeNotFound,
  kAttributeMismatch,
  kListTokenRefused,
  kExperimentNotFound,
  kExperimentExists,
  kTooManyRemovals,
  kSnapshotTooOld,
  kSourceMoved,
};

// Returns an error with that reason, which also decides the status code.
absl::Status MakeError(Reason reason, std::string_view message);

template <typename... Args>
absl::Status Error(Reason reason, fmt::format_string<Args...> format, Args&&... args) {
  return MakeError(reason, fmt::format(format, std::forward<Args>(args)...));
}

bool HasReason(const absl::Status& status, Reason reason);
// A failure that comes from gRPC or the system, and not from linkrec, has no reason.
bool HasAnyReason(const absl::Status& status);

// Returns the reason's stable name, such as "GRAPH_NOT_FOUND", or an empty string for a status that
// has none. The name is for showing and sending; code asks HasReason.
std::string ReasonOf(const absl::Status& status);
absl::Status WithReason(absl::Status status, std::string_view name);

// The reason's name reaches the client in the trailer of this name.
inline constexpr char kReasonTrailer[] = "linkrec-reason";

inline std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

}  // namespace linkrec

#define LINKREC_RETURN_IF_ERROR(expression)                                 \
  do {                                                                      \
    if (absl::Status linkrec_status = (expression); !linkrec_status.ok()) { \
      return linkrec_status;                                                \
    }                                                                       \
  } while (false)

#define LINKREC_JOIN_TOKENS(a, b) a##b
#define LINKREC_JOIN(a, b) LINKREC_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define LINKREC_ASSIGN_OR_RETURN(target, expression)                                          \
  auto LINKREC_JOIN(result_, __LINE__) = (expression);                                        \
  if (!LINKREC_JOIN(result_, __LINE__).ok()) return LINKREC_JOIN(result_, __LINE__).status(); \
  target = *std::move(LINKREC_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

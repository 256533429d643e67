#include "core/base/error.h"

#include <array>

#include "absl/strings/cord.h"

namespace linkrec {
namespace {

constexpr char kReasonPayload[] = "linkrec/reason";

struct Kind {
  const char* name;
  absl::StatusCode code;
};

// In the order of Reason.
constexpr auto kKinds = std::to_array<Kind>({
    {"INVALID_ID", absl::StatusCode::kInvalidArgument},
    {"INVALID_GRAPH_NAME", absl::StatusCode::kInvalidArgument},
    {"INVALID_FIELD", absl::StatusCode::kInvalidArgument},
    {"SELF_LINK", absl::StatusCode::kInvalidArgument},
    {"LIMIT_EXCEEDED", absl::StatusCode::kInvalidArgument},
    {"GRAPH_NOT_FOUND", absl::StatusCode::kNotFound},
    {"GRAPH_EXISTS", absl::StatusCode::kAlreadyExists},
    {"NODE_NOT_FOUND", absl::StatusCode::kNotFound},
    {"DIRECTION_MISMATCH", absl::StatusCode::kFailedPrecondition},
    {"REVISION_NOT_REACHED", absl::StatusCode::kOutOfRange},
    {"STORE_FULL", absl::StatusCode::kResourceExhausted},
    {"STORAGE_FAILED", absl::StatusCode::kUnavailable},
    {"CANNOT_TRAIN", absl::StatusCode::kFailedPrecondition},
    {"MODEL_NOT_FOUND", absl::StatusCode::kFailedPrecondition},
    {"JOB_NOT_FOUND", absl::StatusCode::kNotFound},
    {"TOO_MANY_JOBS", absl::StatusCode::kResourceExhausted},
    {"TOKEN_REFUSED", absl::StatusCode::kUnauthenticated},
    {"ROLE_TOO_LOW", absl::StatusCode::kPermissionDenied},
    {"OVERLOADED", absl::StatusCode::kResourceExhausted},
    {"OUT_OF_MEMORY", absl::StatusCode::kResourceExhausted},
    {"DISK_FULL", absl::StatusCode::kResourceExhausted},
    {"BACKUP_FAILED", absl::StatusCode::kFailedPrecondition},
    {"LOG_UNAVAILABLE", absl::StatusCode::kUnavailable},
    {"LOG_MISMATCH", absl::StatusCode::kUnavailable},
    {"CATCHING_UP", absl::StatusCode::kUnavailable},
});
static_assert(kKinds.size() == static_cast<size_t>(Reason::kCount));

}  // namespace

absl::Status MakeError(Reason reason, std::string_view message) {
  const Kind& kind = kKinds[static_cast<size_t>(reason)];
  return WithReason(absl::Status(kind.code, {message.data(), message.size()}), kind.name);
}

std::string ReasonOf(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonPayload).value_or(absl::Cord()));
}

absl::Status WithReason(absl::Status status, std::string_view name) {
  status.SetPayload(kReasonPayload, absl::Cord(absl::string_view(name.data(), name.size())));
  return status;
}

}  // namespace linkrec

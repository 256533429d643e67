#include "core/base/error.h"

#include "absl/strings/cord.h"

namespace linkrec {
namespace {

constexpr char kReasonPayload[] = "linkrec/reason";

struct Kind {
  const char* name;
  absl::StatusCode code;
};

Kind KindOf(Reason reason) {
  switch (reason) {
    case Reason::kInvalidId:
      return {"INVALID_ID", absl::StatusCode::kInvalidArgument};
    case Reason::kInvalidGraphName:
      return {"INVALID_GRAPH_NAME", absl::StatusCode::kInvalidArgument};
    case Reason::kInvalidField:
      return {"INVALID_FIELD", absl::StatusCode::kInvalidArgument};
    case Reason::kSelfLink:
      return {"SELF_LINK", absl::StatusCode::kInvalidArgument};
    case Reason::kLimitExceeded:
      return {"LIMIT_EXCEEDED", absl::StatusCode::kInvalidArgument};
    case Reason::kGraphNotFound:
      return {"GRAPH_NOT_FOUND", absl::StatusCode::kNotFound};
    case Reason::kGraphExists:
      return {"GRAPH_EXISTS", absl::StatusCode::kAlreadyExists};
    case Reason::kNodeNotFound:
      return {"NODE_NOT_FOUND", absl::StatusCode::kNotFound};
    case Reason::kDirectionMismatch:
      return {"DIRECTION_MISMATCH", absl::StatusCode::kFailedPrecondition};
    case Reason::kRevisionNotReached:
      return {"REVISION_NOT_REACHED", absl::StatusCode::kOutOfRange};
    case Reason::kStoreFull:
      return {"STORE_FULL", absl::StatusCode::kResourceExhausted};
    case Reason::kStorageFailed:
      return {"STORAGE_FAILED", absl::StatusCode::kUnavailable};
    case Reason::kCannotTrain:
      return {"CANNOT_TRAIN", absl::StatusCode::kFailedPrecondition};
    case Reason::kModelNotFound:
      return {"MODEL_NOT_FOUND", absl::StatusCode::kFailedPrecondition};
    case Reason::kJobNotFound:
      return {"JOB_NOT_FOUND", absl::StatusCode::kNotFound};
    case Reason::kTooManyJobs:
      return {"TOO_MANY_JOBS", absl::StatusCode::kResourceExhausted};
    case Reason::kTokenRefused:
      return {"TOKEN_REFUSED", absl::StatusCode::kUnauthenticated};
    case Reason::kRoleTooLow:
      return {"ROLE_TOO_LOW", absl::StatusCode::kPermissionDenied};
    case Reason::kOverloaded:
      return {"OVERLOADED", absl::StatusCode::kResourceExhausted};
    case Reason::kOutOfMemory:
      return {"OUT_OF_MEMORY", absl::StatusCode::kResourceExhausted};
    case Reason::kDiskFull:
      return {"DISK_FULL", absl::StatusCode::kResourceExhausted};
    case Reason::kBackupFailed:
      return {"BACKUP_FAILED", absl::StatusCode::kFailedPrecondition};
    case Reason::kLogUnavailable:
      return {"LOG_UNAVAILABLE", absl::StatusCode::kUnavailable};
    case Reason::kLogMismatch:
      return {"LOG_MISMATCH", absl::StatusCode::kUnavailable};
    case Reason::kAttributeNotFound:
      return {"ATTRIBUTE_NOT_FOUND", absl::StatusCode::kNotFound};
    case Reason::kAttributeMismatch:
      return {"ATTRIBUTE_MISMATCH", absl::StatusCode::kFailedPrecondition};
    case Reason::kListTokenRefused:
      return {"LIST_TOKEN_REFUSED", absl::StatusCode::kInvalidArgument};
    case Reason::kExperimentNotFound:
      return {"EXPERIMENT_NOT_FOUND", absl::StatusCode::kNotFound};
    case Reason::kExperimentExists:
      return {"EXPERIMENT_EXISTS", absl::StatusCode::kAlreadyExists};
    case Reason::kTooManyRemovals:
      return {"TOO_MANY_REMOVALS", absl::StatusCode::kFailedPrecondition};
    case Reason::kSnapshotTooOld:
      return {"SNAPSHOT_TOO_OLD", absl::StatusCode::kFailedPrecondition};
    case Reason::kSourceMoved:
      return {"SOURCE_MOVED", absl::StatusCode::kAborted};
    case Reason::kCatchingUp:
      return {"CATCHING_UP", absl::StatusCode::kUnavailable};
  }
  return {"", absl::StatusCode::kUnknown};
}

}  // namespace

absl::Status MakeError(Reason reason, std::string_view message) {
  const Kind kind = KindOf(reason);
  return WithReason(absl::Status(kind.code, {message.data(), message.size()}), kind.name);
}

bool HasReason(const absl::Status& status, Reason reason) {
  return ReasonOf(status) == KindOf(reason).name;
}

bool HasAnyReason(const absl::Status& status) {
  return status.GetPayload(kReasonPayload).has_value();
}

std::string ReasonOf(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonPayload).value_or(absl::Cord()));
}

absl::Status WithReason(absl::Status status, std::string_view name) {
  status.SetPayload(kReasonPayload, absl::Cord(absl::string_view(name.data(), name.size())));
  return status;
}

}  // namespace linkrec

#include "server/validation.h"

#include "core/base/defaults.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {

absl::StatusOr<std::string> GraphName(const std::string& graph) {
  if (graph.empty()) return kDefaultGraph;
  LINKREC_RETURN_IF_ERROR(CheckGraphName(graph));
  return graph;
}

absl::StatusOr<Scorer> ScorerOf(v1::Scorer scorer) {
  if (!v1::Scorer_IsValid(scorer)) {
    return Error(Reason::kInvalidField, "scorer: {} is unknown", static_cast<int>(scorer));
  }
  return scorer == v1::SCORER_UNSPECIFIED ? Scorer::kAuto : static_cast<Scorer>(scorer);
}

absl::Status CheckId(std::string_view field, std::string_view id) {
  const char* fault = IdFault(id);
  if (fault == nullptr) return absl::OkStatus();
  return Error(Reason::kInvalidId, "{}: the id {} {}", field, Quoted(id), fault);
}

absl::Status CheckAtMost(std::string_view field, size_t value, size_t limit) {
  if (value <= limit) return absl::OkStatus();
  return Error(Reason::kLimitExceeded, "{}: is {}, and can be at most {}", field, value, limit);
}

absl::Status CheckCount(std::string_view field, size_t count, size_t limit) {
  if (count <= limit) return absl::OkStatus();
  return Error(Reason::kLimitExceeded, "{}: has {} items, and can have at most {}", field, count,
               limit);
}

absl::Status CheckLink(const v1::Link& link) {
  if (link.time() < kMinTime || link.time() > kMaxTime) {
    return Error(Reason::kInvalidField, "time: {} is not Unix seconds of the years 1 to 9999",
                 link.time());
  }
  return CheckEnds(link);
}

absl::Status InElement(std::string_view field, size_t index, absl::Status status) {
  if (status.ok()) return status;
  return WithReason({status.code(), fmt::format("{}[{}].{}", field, index, MessageOf(status))},
                    ReasonOf(status));
}

}  // namespace linkrec

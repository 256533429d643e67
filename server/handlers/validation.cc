#include "server/handlers/validation.h"

#include <ctime>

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
  if (const std::optional<Scorer> known = RequestedScorer(scorer)) return *known;
  return Error(Reason::kInvalidField, "scorer: {} is unknown", static_cast<int>(scorer));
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

absl::Status CheckBatch(std::string_view field, size_t count) {
  if (count == 0) return Error(Reason::kInvalidField, "{}: is empty", field);
  return CheckCount(field, count, kMaxBatchSize);
}

absl::Status CheckTime(std::string_view field, int64_t time) {
  if (time >= kMinTime && time <= kMaxTime) return absl::OkStatus();
  return Error(Reason::kInvalidField, "{}: {} is not Unix seconds of the years 1 to 9999", field,
               time);
}

absl::Status CheckIds(std::string_view field, const Ids& ids, size_t limit) {
  LINKREC_RETURN_IF_ERROR(CheckCount(field, ids.size(), limit));
  for (int i = 0; i < ids.size(); ++i) {
    if (IdFault(ids[i]) != nullptr) return CheckId(fmt::format("{}[{}]", field, i), ids[i]);
  }
  return absl::OkStatus();
}

absl::StatusOr<int> PageSize(uint32_t page_size) {
  LINKREC_RETURN_IF_ERROR(CheckAtMost("page_size", page_size, kMaxPageSize));
  return page_size == 0 ? kDefaultPageSize : page_size;
}

absl::Status CheckLink(const v1::Link& link) {
  LINKREC_RETURN_IF_ERROR(CheckTime("time", link.time()));
  if (link.time() > std::time(nullptr) + kMaxSecondsAhead) {
    return Error(Reason::kInvalidField,
                 "time: {} is more than a day ahead of the server's clock; it must be Unix seconds",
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

// Checks of request fields. Each message starts with the field's name.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/engine/engine.h"
#include "core/scorers/scorer_table.h"
#include "linkrec/v1/types.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// The name, or the default for an empty one.
absl::StatusOr<std::string> GraphName(const std::string& graph);

absl::StatusOr<Scorer> ScorerOf(v1::Scorer scorer);

absl::Status CheckId(std::string_view field, std::string_view id);
absl::Status CheckAtMost(std::string_view field, size_t value, size_t limit);
absl::Status CheckCount(std::string_view field, size_t count, size_t limit);

// A write has 1 to kMaxBatchSize items.
absl::Status CheckBatch(std::string_view field, size_t count);
absl::Status CheckTime(std::string_view field, int64_t time);

using Ids = google::protobuf::RepeatedPtrField<std::string>;
absl::Status CheckIds(std::string_view field, const Ids& ids, size_t limit);

// The size, or the default for 0.
absl::StatusOr<int> PageSize(uint32_t page_size);

// Checks the ids of a Link, a Pair or a Removal.
template <typename Ends>
absl::Status CheckEnds(const Ends& ends) {
  LINKREC_RETURN_IF_ERROR(CheckId("source", ends.source()));
  return CheckId("target", ends.target());
}

// Checks the ids and the time.
absl::Status CheckLink(const v1::Link& link);

// Puts "field[index]." before the message of a failure.
absl::Status InElement(std::string_view field, size_t index, absl::Status status);

// Gives `take` each item of a repeated field, up to the first failure, which then names its place.
absl::Status TakeEach(std::string_view field, const auto& items, auto take) {
  for (int i = 0; i < items.size(); ++i)
    LINKREC_RETURN_IF_ERROR(InElement(field, i, take(items[i])));
  return absl::OkStatus();
}

// The view that a read request asks for.
template <typename Request>
absl::StatusOr<View> PinFor(const Engine& engine, const Request& request) {
  LINKREC_ASSIGN_OR_RETURN(const std::string name, GraphName(request.graph()));
  if constexpr (requires { request.min_revision(); })
    return engine.Pin(name, request.min_revision());
  return engine.Pin(name);
}

// Gives `take` each message of a stream, up to the one with `commit`, which must be the last.
template <typename Message>
absl::Status ReceiveUntilCommit(Receive<Message> receive, auto take) {
  Message message;
  do {
    if (!receive(message))
      return Error(Reason::kInvalidField,
                   "commit: the stream ended without it, so nothing was stored");
    LINKREC_RETURN_IF_ERROR(take(message));
  } while (!message.commit());
  if (!receive(message)) return absl::OkStatus();
  return Error(Reason::kInvalidField, "commit: was set before the last message");
}

// For Command. With the whole request in it, an id that is used again by mistake loses no write.
inline std::string RetryKeyOf(const auto& request) {
  return request.request_id().empty() ? "" : request.GetTypeName() + request.SerializeAsString();
}

}  // namespace linkrec

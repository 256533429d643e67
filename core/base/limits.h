// The limits that the API states. The sizes keep every reply below the 4 MiB that gRPC clients
// accept by default, even when all ids have the greatest length.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace linkrec {

inline constexpr size_t kMaxIdBytes = 256;
inline constexpr size_t kMaxGraphNameBytes = 64;
inline constexpr size_t kMaxGraphs = 1000;
inline constexpr size_t kMaxNodes = 2'000'000'000;

inline constexpr size_t kDefaultListLength = 10;
inline constexpr size_t kMaxListLength = 1000;
inline constexpr size_t kDefaultPageSize = 100;
inline constexpr size_t kMaxPageSize = 5000;

// A suggestion leaves out the shared values that would make it longer.
inline constexpr size_t kMaxSuggestionBytes = 1280;

inline constexpr size_t kMaxSeeds = 1000;
// Suggestions over all pages.
inline constexpr size_t kMaxPagedSuggestions = 5000;

// The items of a write, a prediction, a message of an import, or a list of ids.
inline constexpr size_t kMaxBatchSize = 10'000;

// The nodes that one call can get lists of that length for.
constexpr size_t MaxBatchNodes(size_t list_length) {
  return std::min<size_t>(1000, 3000 / list_length);
}

inline constexpr size_t kMaxAttributes = 64;
inline constexpr size_t kMaxAttributeNameBytes = 64;
// These bound the values of one attribute, for a node or in a condition. The count also bounds the
// values of one attribute that a node blocks, and a node's reasons for hiding.
inline constexpr size_t kMaxValues = 1000;
inline constexpr size_t kMaxValuesBytes = 60'000;
// The attributes and the values of one write, together.
inline constexpr size_t kMaxAttributeItems = 100'000;
// The conditions of one request, or of a policy.
inline constexpr size_t kMaxConditions = 32;

// The links that a caller can give an evaluation to test on.
inline constexpr size_t kMaxTestLinks = 100'000;

inline constexpr size_t kMaxImportRows = 200'000'000;
inline constexpr int kMaxRequestBytes = 8 << 20;

// For so many days after a node's deletion, writes that name its id are skipped.
inline constexpr int kErasedIdDays = 30;

// A write that is sent again with its request id is recognised for this long, unless this many
// other writes have come between.
inline constexpr int64_t kRetrySeconds = 120;
inline constexpr size_t kRetryWrites = 100'000;

// Unix seconds of the years 1 to 9999.
inline constexpr int64_t kMinTime = -62'135'596'800;
inline constexpr int64_t kMaxTime = 253'402'300'799;

// How far ahead of the clock the time of a link may be.
inline constexpr int64_t kMaxSecondsAhead = 86'400;

}  // namespace linkrec

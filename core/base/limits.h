// The limits that the API states. The sizes keep every reply below the 4 MiB that gRPC clients
// accept by default, even when all ids have the greatest length.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace linkrec {

inline constexpr int64_t kSecondsADay = 86'400;

inline constexpr size_t kMaxIdBytes = 256;
inline constexpr size_t kMaxGraphNameBytes = 64;
inline constexpr size_t kMaxGraphs = 1000;
inline constexpr size_t kMaxNodes = 2'000'000'000;

inline constexpr size_t kDefaultListLength = 10;
inline constexpr size_t kMaxListLength = 1000;
inline constexpr size_t kDefaultPageSize = 100;
inline constexpr size_t kMaxPageSize = 5000;

// A suggestion leaves out the shared values that would make it longer.
inline constexpr size_t kMaxSuggestionBytes = 1200;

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

// The names of screens, experiments and arms.
inline constexpr size_t kMaxLabelBytes = 32;
// A list's token can be reported for this long.
inline constexpr int64_t kListTokenSeconds = 7 * kSecondsADay;
// The shown suggestions of one report.
inline constexpr size_t kMaxReportedSuggestions = 100'000;
// A user's latest lists are remembered as far as they hold this many shown suggestions, and for
// this long. The very latest list may hold more.
inline constexpr size_t kMaxImpressionsOfUser = 500;
inline constexpr int64_t kImpressionSeconds = 30 * kSecondsADay;
inline constexpr double kMaxDiscount = 0.99;
inline constexpr size_t kMaxScreensADay = 100;
// The rows of one breakdown of results.
inline constexpr size_t kMaxResultRows = 1000;
inline constexpr size_t kMaxArms = 8;
inline constexpr size_t kMaxExperimentsKept = 20;
// Two arms are compared once each has this many users, and both together this many follows. Below
// that, their means are too far from normal.
inline constexpr uint64_t kFewestUsersOfArm = 100;
inline constexpr uint64_t kFewestFollowsOfArms = 30;

// The links that a caller can give an evaluation to test on.
inline constexpr size_t kMaxTestLinks = 100'000;

inline constexpr size_t kMaxImportRows = 200'000'000;
inline constexpr int kMaxRequestBytes = 8 << 20;

// The rules, attributes of nodes and accounts that one call can make equal.
inline constexpr size_t kMaxComparedItems = 20'000'000;
inline constexpr size_t kMaxRuleScopes = 100;
// The changes of one call, over all its messages.
inline constexpr size_t kMaxChanges = 1'000'000;
inline constexpr size_t kMaxSources = 16;
inline constexpr size_t kMaxPositionBytes = 256;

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
inline constexpr int64_t kMaxSecondsAhead = kSecondsADay;

}  // namespace linkrec

#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace linkrec {

// The numbers are those of Scorer in proto/linkrec/v1/types.proto.
enum class Scorer {
  kAuto = 1,
  kPi,
  kPiAll,
  kCommonNeighbors,
  kSalton,
  kSorensen,
  kHubPromoted,
  kHubDepressed,
  kLeichtHolmeNewman,
  kAdamicAdar,
  kResourceAllocation,
  kJaccard,
  kPopularity,
  kOrfp,
  kRanker,
};

// The scorers that are a formula over the graph and need no training.
inline constexpr std::array kClosedForms = {
    Scorer::kPi,
    Scorer::kPiAll,
    Scorer::kCommonNeighbors,
    Scorer::kSalton,
    Scorer::kSorensen,
    Scorer::kHubPromoted,
    Scorer::kHubDepressed,
    Scorer::kLeichtHolmeNewman,
    Scorer::kAdamicAdar,
    Scorer::kResourceAllocation,
    Scorer::kJaccard,
    Scorer::kPopularity,
};

// In the order of Scorer.
inline constexpr auto kScorerNames = std::to_array<std::string_view>(
    {"auto", "pi", "pi-all", "common-neighbors", "salton", "sorensen", "hub-promoted",
     "hub-depressed", "leicht-holme-newman", "adamic-adar", "resource-allocation", "jaccard",
     "popularity", "orfp", "ranker"});

constexpr std::string_view NameOf(Scorer scorer) {
  return kScorerNames[static_cast<size_t>(scorer) - 1];
}

}  // namespace linkrec

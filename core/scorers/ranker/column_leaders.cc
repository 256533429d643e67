#include "core/scorers/ranker/column_leaders.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace linkrec {
namespace {

// Floats that are not negative are in the order of their bits. The floor is found to this bit.
constexpr int kLastBit = 19;

// Above 0, and infinite for a lane without a quota. `maxima` starts as zeros.
LINKREC_VECTORISED LaneRow Floors(std::span<const LaneRow> rows, const float* open,
                                  std::span<LaneRow> maxima, const LaneLeaders::Quotas& quotas) {
  for (size_t first = 0; first < rows.size(); first += maxima.size()) {
    for (size_t i = first; i < std::min(first + maxima.size(), rows.size()); ++i) {
      float* maximum = maxima[i - first].data();
      Save(Max(Load(maximum), open[i] * Load(rows[i].data())), maximum);
    }
  }
  IntLanes wanted;
  std::memcpy(&wanted, quotas.data(), sizeof(wanted));
  IntLanes floors = {};
  for (int bit = 30; bit >= kLastBit; --bit) {
    const IntLanes tried = floors | (1 << bit);
    IntLanes reaching = {};
    for (const LaneRow& maximum : maxima) reaching -= (IntLanes)Load(maximum.data()) >= tried;
    floors = reaching >= wanted ? tried : floors;
  }
  LaneRow result;
  for (size_t lane = 0; lane < kLaneCount; ++lane) {
    result[lane] = quotas[lane] == 0 ? std::numeric_limits<float>::infinity()
                                     : std::max(std::bit_cast<float>(int32_t{floors[lane]}),
                                                std::numeric_limits<float>::min());
  }
  return result;
}

// Lists the rows that reach a floor in some lane, and returns their number.
LINKREC_VECTORISED size_t ListReaching(std::span<const LaneRow> rows, const float* open,
                                       const LaneRow& floors, uint32_t* reaching) {
  using Words = uint64_t __attribute__((vector_size(sizeof(Lanes))));
  const Lanes floor = Load(floors.data());
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    auto any = (Words)(open[i] * Load(rows[i].data()) >= floor);
    any |= __builtin_shufflevector(any, any, 2, 3, 0, 1);
    reaching[count] = i;
    count += (any[0] | any[1]) != 0 ? 1 : 0;
  }
  return count;
}

}  // namespace

void LaneLeaders::Find(std::span<const LaneRow> rows, const float* open,
                       const uint32_t* tie_breakers, const Quotas& quotas) {
  maxima_.assign(std::min<size_t>(3 * std::ranges::max(quotas) + 1, rows.size()), LaneRow{});
  const LaneRow floors = Floors(rows, open, maxima_, quotas);
  reaching_.resize(std::max(reaching_.size(), rows.size()));
  const auto reaching =
      std::span(reaching_).first(ListReaching(rows, open, floors, reaching_.data()));

  for (size_t lane = 0; lane < kLaneCount; ++lane) {
    std::vector<Leader>& leaders = leaders_[lane];
    leaders.resize(quotas[lane] == 0 ? 0 : reaching.size());
    if (leaders.empty()) continue;
    size_t count = 0;
    for (const uint32_t row : reaching) {
      const float value = rows[row][lane];
      leaders[count] = {uint64_t{std::bit_cast<uint32_t>(value)} << 32 | tie_breakers[row], row};
      count += value >= floors[lane] ? 1 : 0;
    }
    const size_t kept = std::min<size_t>(count, quotas[lane]);
    std::nth_element(leaders.begin(), leaders.begin() + kept, leaders.begin() + count,
                     [](const Leader& a, const Leader& b) { return Better(a, b); });
    leaders.resize(kept);
  }
}

LINKREC_VECTORISED LaneRow Highest(std::span<const LaneRow> rows, const float* open) {
  Lanes highest = {};
  for (size_t i = 0; i < rows.size(); ++i) highest = Max(highest, open[i] * Load(rows[i].data()));
  LaneRow result;
  Save(highest, result.data());
  return result;
}

}  // namespace linkrec

#include "core/scorers/ranker/column_leaders.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace linkrec {
namespace {

// Floats that are not negative have the same order as their bit patterns, so a floor can be found
// bit by bit. The search stops at this bit.
constexpr int kLastBit = 19;

// Returns each column's floor, which is above 0, and is infinite for a column whose quota is 0.
// `maxima` must hold zeros.
LINKREC_VECTORISED FloatRow Floors(std::span<const FloatRow> rows, const float* open,
                                   std::span<FloatRow> maxima,
                                   const ColumnLeaders::Quotas& quotas) {
  for (size_t first = 0; first < rows.size(); first += maxima.size()) {
    for (size_t i = first; i < std::min(first + maxima.size(), rows.size()); ++i) {
      float* maximum = maxima[i - first].data();
      Save(Max(Load(maximum), open[i] * Load(rows[i].data())), maximum);
    }
  }
  IntVector wanted;
  std::memcpy(&wanted, quotas.data(), sizeof(wanted));
  IntVector floors = {};
  for (int bit = 30; bit >= kLastBit; --bit) {
    const IntVector tried = floors | (1 << bit);
    IntVector reaching = {};
    for (const FloatRow& maximum : maxima) reaching -= (IntVector)Load(maximum.data()) >= tried;
    floors = reaching >= wanted ? tried : floors;
  }
  FloatRow result;
  for (size_t column = 0; column < kVectorWidth; ++column) {
    result[column] = quotas[column] == 0 ? std::numeric_limits<float>::infinity()
                                         : std::max(std::bit_cast<float>(int32_t{floors[column]}),
                                                    std::numeric_limits<float>::min());
  }
  return result;
}

// Lists the rows that reach a floor in some column, and returns their number.
LINKREC_VECTORISED size_t ListReaching(std::span<const FloatRow> rows, const float* open,
                                       const FloatRow& floors, uint32_t* reaching) {
  using Words = uint64_t __attribute__((vector_size(sizeof(FloatVector))));
  const FloatVector floor = Load(floors.data());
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

void ColumnLeaders::Find(std::span<const FloatRow> rows, const float* open,
                         const uint32_t* tie_breakers, const Quotas& quotas) {
  maxima_.assign(std::min<size_t>(3 * std::ranges::max(quotas) + 1, rows.size()), FloatRow{});
  const FloatRow floors = Floors(rows, open, maxima_, quotas);
  reaching_.resize(std::max(reaching_.size(), rows.size()));
  const auto reaching =
      std::span(reaching_).first(ListReaching(rows, open, floors, reaching_.data()));

  for (size_t column = 0; column < kVectorWidth; ++column) {
    std::vector<Leader>& leaders = leaders_[column];
    leaders.resize(quotas[column] == 0 ? 0 : reaching.size());
    if (leaders.empty()) continue;
    size_t count = 0;
    for (const uint32_t row : reaching) {
      const float value = rows[row][column];
      leaders[count] = {uint64_t{std::bit_cast<uint32_t>(value)} << 32 | tie_breakers[row], row};
      count += value >= floors[column] ? 1 : 0;
    }
    const size_t kept = std::min<size_t>(count, quotas[column]);
    std::nth_element(leaders.begin(), leaders.begin() + kept, leaders.begin() + count,
                     [](const Leader& a, const Leader& b) { return Better(a, b); });
    leaders.resize(kept);
  }
}

LINKREC_VECTORISED FloatRow Highest(std::span<const FloatRow> rows, const float* open) {
  FloatVector highest = {};
  for (size_t i = 0; i < rows.size(); ++i) highest = Max(highest, open[i] * Load(rows[i].data()));
  FloatRow result;
  Save(highest, result.data());
  return result;
}

}  // namespace linkrec

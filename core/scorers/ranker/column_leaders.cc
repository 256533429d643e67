#include "core/scorers/ranker/column_leaders.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/base/random.h"

namespace linkrec {
namespace {

// Floats that are not negative have the same order as their bit patterns, so a floor can be found
// bit by bit. The search stops at this bit.
constexpr int kLastBit = 19;

// Returns each column's floor, which is above 0, and is infinite for a column whose quota is 0.
// `maxima` must hold zeros, and have a multiple of 4 rows.
LINKREC_VECTORISED FloatRow Floors(std::span<const FloatRow> rows, const float* open,
                                   std::span<FloatRow> maxima,
                                   const ColumnLeaders::Quotas& quotas) {
  for (size_t first = 0; first < rows.size(); first += maxima.size()) {
    const size_t end = std::min(first + maxima.size(), rows.size());
    for (size_t i = first; i < end; ++i) {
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
    IntVector other_reaching = {};
    const IntVector below = tried - 1;
    for (size_t i = 0; i < maxima.size(); i += 4) {
      const auto reaches = [&](size_t k) __attribute__((always_inline)) {
        return (IntVector)Load(maxima[i + k].data()) > below;
      };
      reaching -= reaches(0) + reaches(1);
      other_reaching -= reaches(2) + reaches(3);
    }
    reaching += other_reaching;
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

// Moves the best `count` to the front, in no particular order. Unlike std::nth_element it divides
// them without branches, which the processor could not predict.
void MoveBestToFront(std::span<ColumnLeaders::Leader> leaders, size_t count) {
  for (Random random{count}; count > 0 && count < leaders.size();) {
    std::swap(leaders[random.Below(leaders.size())], leaders.back());
    const ColumnLeaders::Leader pivot = leaders.back();
    size_t better = 0;
    for (ColumnLeaders::Leader& leader : leaders.first(leaders.size() - 1)) {
      const bool is_better = ColumnLeaders::Better(leader, pivot);
      std::swap(leader, leaders[better]);
      better += is_better ? 1 : 0;
    }
    std::swap(leaders.back(), leaders[better]);
    if (better >= count) {
      leaders = leaders.first(better);
    } else {
      leaders = leaders.subspan(better + 1);
      count -= better + 1;
    }
  }
}

}  // namespace

void ColumnLeaders::Find(std::span<const FloatRow> rows, const float* open,
                         const uint32_t* tie_breakers, const Quotas& quotas) {
  const size_t groups = std::min<size_t>(3 * std::ranges::max(quotas), rows.size());
  maxima_.assign(groups / 4 * 4 + 4, FloatRow{});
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
    MoveBestToFront(std::span(leaders).first(count), kept);
    leaders.resize(kept);
  }
}

LINKREC_VECTORISED FloatRow Highest(std::span<const FloatRow> rows, const float* open) {
  FloatVector highest = {};
  const auto row = [&](size_t i) __attribute__((always_inline)) {
    return open[i] * Load(rows[i].data());
  };
  size_t i = 0;
  for (; i + 4 <= rows.size(); i += 4)
    highest = Max(highest, Max(Max(row(i), row(i + 1)), Max(row(i + 2), row(i + 3))));
  for (; i < rows.size(); ++i) highest = Max(highest, row(i));
  FloatRow result;
  Save(highest, result.data());
  return result;
}

}  // namespace linkrec

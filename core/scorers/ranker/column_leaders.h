#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/math/simd.h"

namespace linkrec {

// Eight measures of one node, none negative.
struct alignas(sizeof(FloatVector)) FloatRow : std::array<float, kVectorWidth> {};

// Finds the rows with the highest values in each of the columns at once.
//
// The rows are dealt into groups. The k-th highest of the groups' maxima is a floor under the k-th
// highest value, and few other values reach it. Maxima and floor take no branch, so only those few
// cost what a heap would cost for many more.
//
// Holds buffers, so reuse it. Not thread-safe.
class ColumnLeaders {
 public:
  struct Leader {
    uint64_t key;  // the bits of the value, then the tie-breaker
    uint32_t row;
  };
  using Quotas = std::array<int32_t, kVectorWidth>;

  // `open` has 1 for each row that takes part, and 0 for the others. Equal values are ordered by
  // `tie_breakers`, highest first, then by row.
  void Find(std::span<const FloatRow> rows, const float* open, const uint32_t* tie_breakers,
            const Quotas& quotas);

  // As many as the column's quota, or all whose value is above 0; in no particular order.
  std::span<Leader> Of(size_t column) { return leaders_[column]; }

  static bool Better(const Leader& a, const Leader& b) {
    return a.key != b.key ? a.key > b.key : a.row < b.row;
  }

 private:
  std::vector<FloatRow> maxima_;
  std::vector<uint32_t> reaching_;
  std::array<std::vector<Leader>, kVectorWidth> leaders_;
};

// Each column's highest value among the open rows.
FloatRow Highest(std::span<const FloatRow> rows, const float* open);

}  // namespace linkrec

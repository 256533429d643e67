#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/math/simd.h"

namespace linkrec {

// One row of a table with kVectorWidth columns. No value may be negative.
struct alignas(sizeof(FloatVector)) FloatRow : std::array<float, kVectorWidth> {};

// Finds the leaders of a table, which are the rows with the highest values, for all columns at
// once.
//
// The rows are divided into groups. The k-th highest of the groups' maxima is a floor under the
// k-th highest value, and few other values reach it. The maxima and the floor are computed without
// branches, so only the few rows that reach the floor have to be compared one by one.
//
// It holds buffers, so reuse it. It is not thread-safe.
class ColumnLeaders {
 public:
  struct Leader {
    // The upper half holds the bits of the value, and the lower half the tie-breaker.
    uint64_t key;
    uint32_t row;
  };
  // How many leaders are wanted in each column.
  using Quotas = std::array<int32_t, kVectorWidth>;

  // `open` has 1 for each row that takes part, and 0 for the others. Equal values are ordered by
  // `tie_breakers`, highest first, then by row.
  void Find(std::span<const FloatRow> rows, const float* open, const uint32_t* tie_breakers,
            const Quotas& quotas);

  // Returns the column's leaders in no particular order, valid until the next Find. There are fewer
  // than its quota if fewer values are above 0.
  std::span<Leader> Of(size_t column) { return leaders_[column]; }

  static bool Better(const Leader& a, const Leader& b) {
    // Where the keys are equal, the lower row wins. That takes no branch in this form.
    return a.key + (a.row < b.row ? 1 : 0) > b.key;
  }

 private:
  std::vector<FloatRow> maxima_;
  std::vector<uint32_t> reaching_;
  std::array<std::vector<Leader>, kVectorWidth> leaders_;
};

// Returns each column's highest value among the rows whose `open` is 1, or 0 if there are none.
FloatRow Highest(std::span<const FloatRow> rows, const float* open);

}  // namespace linkrec

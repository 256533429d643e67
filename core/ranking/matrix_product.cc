#include "core/ranking/matrix_product.h"

#include <algorithm>

// The choice among clones is made before ThreadSanitizer has started, which it does not survive.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define LINKREC_VECTORISED \
  __attribute__((target_clones("arch=x86-64-v3", "default"), optimize("fp-contract=fast")))
#else
#define LINKREC_VECTORISED
#endif

namespace linkrec {
namespace {

using Eigen::Index;
using Lanes = float __attribute__((vector_size(32), aligned(4), may_alias));

// Element (k, column) of the right side is at b[k * inner_stride + column * column_stride]. Works
// on tiles of 16 rows by 4 columns, which fill half the vector registers. The last tile repeats its
// last column rather than take another path.
LINKREC_VECTORISED void Product(const float* a, const float* b, float* product, Index rows,
                                Index inner, Index columns, Index inner_stride,
                                Index column_stride) {
  for (Index first = 0; first < columns; first += 4) {
    Index column[4];
    for (int c = 0; c < 4; ++c) column[c] = std::min(first + c, columns - 1);
    for (Index row = 0; row < rows; row += 16) {
      Lanes sums[4][2] = {};
      for (Index k = 0; k < inner; ++k) {
        const auto* left = reinterpret_cast<const Lanes*>(a + k * rows + row);
#pragma GCC unroll 4
        for (int c = 0; c < 4; ++c) {
          const float right = b[k * inner_stride + column[c] * column_stride];
          sums[c][0] += left[0] * right;
          sums[c][1] += left[1] * right;
        }
      }
#pragma GCC unroll 4
      for (int c = 0; c < 4; ++c) {
        auto* out = reinterpret_cast<Lanes*>(product + column[c] * rows + row);
        out[0] = sums[c][0];
        out[1] = sums[c][1];
      }
    }
  }
}

}  // namespace

void Multiply(const Eigen::MatrixXf& a, const Eigen::MatrixXf& b, Eigen::MatrixXf& product) {
  product.resize(a.rows(), b.cols());
  Product(a.data(), b.data(), product.data(), a.rows(), a.cols(), b.cols(), 1, b.rows());
}

void MultiplyTransposed(const Eigen::MatrixXf& a, const Eigen::MatrixXf& b,
                        Eigen::MatrixXf& product) {
  product.resize(a.rows(), b.rows());
  Product(a.data(), b.data(), product.data(), a.rows(), a.cols(), b.rows(), b.rows(), 1);
}

}  // namespace linkrec

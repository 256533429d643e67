#include "core/math/matrix_product.h"

#include <algorithm>
#include <cstring>

#include "core/math/simd.h"

namespace linkrec {
namespace {

using Eigen::Index;

constexpr int kTileColumns = 4;

// Element (k, column) of the right side is at b[k * b_down + column * b_across].
struct Operands {
  const float* a;
  Index a_across;
  const float* b;
  Index b_down;
  Index b_across;
  Index inner;
};

// Computes kTileColumns columns of kHeight vectors, whose sums stay in registers. Each sum takes
// its terms in the same order whatever the vectors' width, so that does not change the result.
template <typename Vector, int kHeight>
void Tile(const Operands& in, Index row, const float* const* right, float* const* out) {
  constexpr Index kWidth = sizeof(Vector) / sizeof(float);
  Vector sums[kTileColumns][kHeight] = {};
  for (Index k = 0; k < in.inner; ++k) {
#pragma GCC unroll 4
    for (int h = 0; h < kHeight; ++h) {
      Vector left;
      std::memcpy(&left, in.a + k * in.a_across + row + h * kWidth, sizeof(left));
#pragma GCC unroll 4
      for (int c = 0; c < kTileColumns; ++c) sums[c][h] += left * right[c][k * in.b_down];
    }
  }
#pragma GCC unroll 4
  for (int c = 0; c < kTileColumns; ++c) {
#pragma GCC unroll 4
    for (int h = 0; h < kHeight; ++h) {
      const Vector sum = sums[c][h];
      std::memcpy(out[c] + row + h * kWidth, &sum, sizeof(sum));
    }
  }
}

template <bool kIsWide>
void FillTiles(const Operands in, Eigen::Ref<Eigen::MatrixXf>& product) {
  using WideVector = float __attribute__((vector_size(2 * sizeof(FloatVector))));
  constexpr Index kRows = kVectorWidth;
  const Index rows = product.rows();
  for (Index first = 0; first < product.cols(); first += kTileColumns) {
    // The last tile repeats its last column rather than take another path.
    const float* right[kTileColumns];
    float* out[kTileColumns];
    for (int c = 0; c < kTileColumns; ++c) {
      const Index column = std::min(first + c, product.cols() - 1);
      right[c] = in.b + column * in.b_across;
      out[c] = product.data() + column * product.outerStride();
    }
    Index row = 0;
    if constexpr (kIsWide) {
      for (; row + 8 * kRows <= rows; row += 8 * kRows) Tile<WideVector, 4>(in, row, right, out);
      for (; row + 4 * kRows <= rows; row += 4 * kRows) Tile<WideVector, 2>(in, row, right, out);
    }
    for (; row + 2 * kRows <= rows; row += 2 * kRows) Tile<FloatVector, 2>(in, row, right, out);
    for (; row + kRows <= rows; row += kRows) Tile<FloatVector, 1>(in, row, right, out);
    for (; row < rows; ++row) {
      for (int c = 0; c < kTileColumns; ++c) {
        float sum = 0;
        for (Index k = 0; k < in.inner; ++k) {
          sum += in.a[k * in.a_across + row] * right[c][k * in.b_down];
        }
        out[c][row] = sum;
      }
    }
  }
}

LINKREC_VECTORISED void FillNarrow(const Operands in, Eigen::Ref<Eigen::MatrixXf>& product) {
  FillTiles<false>(in, product);
}

LINKREC_WIDELY_VECTORISED void FillWide(const Operands in, Eigen::Ref<Eigen::MatrixXf>& product) {
  FillTiles<true>(in, product);
}

void Fill(const Operands in, Eigen::Ref<Eigen::MatrixXf>& product) {
  (HasWideVectors() ? FillWide : FillNarrow)(in, product);
}

}  // namespace

void Multiply(const MatrixView& a, const MatrixView& b, Eigen::Ref<Eigen::MatrixXf> product) {
  Fill({a.data(), a.outerStride(), b.data(), 1, b.outerStride(), a.cols()}, product);
}

void MultiplyTransposed(const MatrixView& a, const MatrixView& b,
                        Eigen::Ref<Eigen::MatrixXf> product) {
  Fill({a.data(), a.outerStride(), b.data(), b.outerStride(), 1, a.cols()}, product);
}

LINKREC_VECTORISED void DotEach(const Eigen::VectorXf& vector, const float* columns, size_t count,
                                float* dots) {
  for (size_t i = 0; i < count; ++i) {
    dots[i] = Dot(vector.data(), columns + i * vector.size(), vector.size());
  }
}

}  // namespace linkrec

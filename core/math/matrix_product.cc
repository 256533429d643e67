#include "core/math/matrix_product.h"

#include <algorithm>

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

// Computes kTileColumns columns of kHeight · kVectorWidth rows, whose sums stay in registers.
template <int kHeight>
void Tile(const Operands& in, Index row, const float* const* right, float* const* out) {
  FloatVector sums[kTileColumns][kHeight] = {};
  for (Index k = 0; k < in.inner; ++k) {
#pragma GCC unroll 4
    for (int c = 0; c < kTileColumns; ++c) {
#pragma GCC unroll 2
      for (int h = 0; h < kHeight; ++h) {
        sums[c][h] +=
            Load(in.a + k * in.a_across + row + h * kVectorWidth) * right[c][k * in.b_down];
      }
    }
  }
#pragma GCC unroll 4
  for (int c = 0; c < kTileColumns; ++c) {
#pragma GCC unroll 2
    for (int h = 0; h < kHeight; ++h) Save(sums[c][h], out[c] + row + h * kVectorWidth);
  }
}

LINKREC_VECTORISED void Fill(const Operands in, Eigen::Ref<Eigen::MatrixXf>& product) {
  constexpr Index kRows = kVectorWidth;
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
    for (; row + 2 * kRows <= product.rows(); row += 2 * kRows) Tile<2>(in, row, right, out);
    for (; row + kRows <= product.rows(); row += kRows) Tile<1>(in, row, right, out);
    for (; row < product.rows(); ++row) {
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

// The vectorised kernels, against Eigen and the standard library.

#include <random>

#include "core/math/matrix_product.h"
#include "core/math/vector_math.h"
#include "core/scorers/orfp/noise.h"
#include "core/scorers/orfp/probit.h"
#include "gtest/gtest.h"

namespace linkrec {
namespace {

using Eigen::MatrixXf;

TEST(MatrixProduct, AgreesWithEigenInEveryShape) {
  Random random{1};
  for (const int rows : {1, 7, 8, 16, 45, 64, 187}) {
    for (const int columns : {0, 1, 4, 7}) {
      const MatrixXf a = orfp::Noise(rows, 13, 1, random);
      const MatrixXf b = orfp::Noise(15, columns, 1, random);
      EXPECT_TRUE(Product(a, b.topRows(13)).isApprox(a * b.topRows(13)));
      EXPECT_TRUE(ProductTransposed(a, b.topRows(13).transpose()).isApprox(a * b.topRows(13)));
    }
    const MatrixXf a = orfp::Noise(rows, 5, 1, random);
    Eigen::VectorXf dots(5);
    DotEach(a.col(0), a.data(), 5, dots.data());
    EXPECT_TRUE(dots.isApprox(a.transpose() * a.col(0)));
  }
}

TEST(VectorMath, AgreesWithTheScalarFunctions) {
  const Eigen::ArrayXf inputs = Eigen::ArrayXf::LinSpaced(203, -30, 30);
  Eigen::ArrayXf ratios = inputs;
  Eigen::ArrayXf powers = inputs;
  Eigen::ArrayXf logarithms = inputs + 31;
  TakeMillsRatios(ratios.data(), ratios.size());
  TakeExponentials(powers.data(), powers.size(), 0.5F, -10, 3);
  TakeLogarithms(logarithms.data(), logarithms.size());
  for (Eigen::Index i = 0; i < inputs.size(); ++i) {
    const double x = inputs[i];
    EXPECT_NEAR(ratios[i], orfp::Residual(x, true), x < -8 ? 0.1 : 1e-4) << x;
    EXPECT_NEAR(powers[i] / (3 * std::exp(std::max(x / 2, -10.0))), 1, 1e-5) << x;
    EXPECT_NEAR(logarithms[i], std::log(x + 31), 1e-5) << x;
  }
}

TEST(Noise, IsNormalAndIndependent) {
  Random random{2};
  const Eigen::ArrayXd values = orfp::Noise(200'001, 1, 2, random).cast<double>();
  EXPECT_NEAR(values.mean(), 0, 0.02);
  EXPECT_NEAR(values.square().mean(), 4, 0.05);
  EXPECT_NEAR((values > 2).count() / 200'001.0, 0.1587, 0.004);
  // These come from the same two uniform values.
  EXPECT_NEAR((values.head(100'000) * values.tail(100'000)).mean(), 0, 0.05);
}

}  // namespace
}  // namespace linkrec

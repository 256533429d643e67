#pragma once

#include <cmath>
#include <numbers>

namespace linkrec::orfp {

// Φ
template <typename Real>
Real NormalCdf(Real x) {
  return std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2;
}

// Returns the probability whose odds are share · Φ(x)/Φ(−x).
inline double LinkProbability(double x, double share) {
  const double link = share * NormalCdf(x);
  return link / (link + NormalCdf(-x));
}

// The variational E-step: ⟨z⟩ − x = s·φ(x)/Φ(sx), with s = +1 for a link and −1 for a 0-link. It is
// also the derivative of the log-likelihood ln Φ(sx).
template <typename Real>
Real Residual(Real x, bool link) {
  const Real w = link ? x : -x;
  if (w > 8) return 0;  // less than 1e-14, and soon denormal
  constexpr Real kPeak = std::numbers::inv_sqrtpi_v<Real> / std::numbers::sqrt2_v<Real>;
  const Real ratio = w < -8 ? -w - 1 / w : kPeak * std::exp(-w * w / 2) / NormalCdf(w);
  return link ? ratio : -ratio;
}

}  // namespace linkrec::orfp

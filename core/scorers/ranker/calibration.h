#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstddef>

#include "core/math/simd.h"
#include "core/scorers/ranker/network.h"

namespace linkrec {

// Turns the network's output, which says how likely a pair is to be its source's next link, into
// the log-odds that the link forms within the graph's next tenth. That is a rising curve of the
// output, plus a shift that depends on the source alone, so it never changes the order of a list.
struct Calibration {
  // The curve is straight between these outputs and beyond them.
  static constexpr std::array<float, 6> kBends = {-9, -7, -5.5, -4, -2.5, -1};
  // The curve has a level, and then a slope for each stretch.
  using Curve = Eigen::Vector<float, kBends.size() + 2>;

  // Returns the numbers whose products with the curve's add up to its value at `output`.
  static Curve Terms(float output) {
    Curve terms;
    terms[0] = 1;
    terms[1] = std::min(output - kBends.front(), 0.0F);
    for (size_t i = 0; i + 1 < kBends.size(); ++i)
      terms[i + 2] = std::clamp(output, kBends[i], kBends[i + 1]) - kBends[i];
    terms[kBends.size() + 1] = std::max(output - kBends.back(), 0.0F);
    return terms;
  }

  // Returns the curve that changes nothing.
  static Curve Identity() {
    Curve identity = Curve::Ones();
    identity[0] = kBends.front();
    return identity;
  }

  // Calibrates the log-odds of a pass whose pairs all have the same source.
  void Apply(Network::Pass& pass) const {
    if (shift.size() == 0 || pass.log_odds.size() == 0) return;
    const float of_source = Dot(shift.data(), pass.input.data(), shift.size());
    for (float& log_odds : pass.log_odds) log_odds = curve.dot(Terms(log_odds)) + of_source;
  }

  // All slopes are above 0.
  Curve curve = Identity();
  // The shift is the product of this with the network's standardised input. Only the source's own
  // features have weights other than 0. It is empty if the output needs no calibration.
  Eigen::VectorXf shift;
};

}  // namespace linkrec

#pragma once

#include <Eigen/Core>

#include "core/base/random.h"
#include "core/math/vector_math.h"

namespace linkrec::orfp {

// Independent normal values with mean 0.
inline Eigen::MatrixXf Noise(Eigen::Index rows, Eigen::Index columns, float deviation,
                             Random& random) {
  Eigen::VectorXf values(rows * columns + rows * columns % 2);
  for (Eigen::Index i = 0; i < values.size(); i += 2) {
    const uint64_t bits = random();
    values[i] = static_cast<int32_t>((bits >> 40) + 1) * 0x1p-24F;
    values[i + 1] = static_cast<int32_t>((bits & 0xffffff) + 1) * 0x1p-24F;
  }
  MakeNormal(values.data(), values.size(), deviation);
  return Eigen::Map<const Eigen::MatrixXf>(values.data(), rows, columns);
}

}  // namespace linkrec::orfp

// This file is compiled with -ffast-math, without which glibc does not offer its vector functions.
// It must therefore not use an inline function that another file uses too, because the linker could
// pick this file's version for both.

#include "core/math/vector_math.h"

#include <cmath>
#include <numbers>

#include "core/math/simd.h"

namespace linkrec {

LINKREC_VECTORISED void TakeLogarithms(float* values, size_t size) {
  for (size_t i = 0; i < size; ++i) values[i] = logf(values[i]);
}

LINKREC_VECTORISED void TakeExponentials(float* values, size_t size, float rate, float floor,
                                         float scale) {
  for (size_t i = 0; i < size; ++i) values[i] = scale * expf(fmaxf(rate * values[i], floor));
}

LINKREC_VECTORISED void TakeMillsRatios(float* values, size_t size) {
  constexpr float kTwicePeak = std::numbers::inv_sqrtpi_v<float> * std::numbers::sqrt2_v<float>;
  // Above kFar the ratio soon becomes denormal, and below -kFar it is nearly a straight line.
  constexpr float kFar = 8;
  for (size_t i = 0; i < size; ++i) {
    const float w = fminf(fmaxf(values[i], -kFar), kFar);
    const float ratio = kTwicePeak * expf(-w * w / 2) / erfcf(-w / std::numbers::sqrt2_v<float>);
    values[i] = ratio + fmaxf(-kFar - values[i], 0);
  }
}

LINKREC_VECTORISED void MakeNormal(float* values, size_t size, float deviation) {
  constexpr float kTurn = 2 * std::numbers::pi_v<float>;
  float* radii = values;
  float* turns = values + size / 2;
  for (size_t i = 0; i < size / 2; ++i) {
    const float radius = deviation * sqrtf(fmaxf(-2 * logf(radii[i]), 0));
    // A sine and cosine of one angle would be merged into a call that has no vector form.
    radii[i] = radius * cosf(kTurn * turns[i]);
    turns[i] = radius * cosf(kTurn * (turns[i] - 0.25F));
  }
}

}  // namespace linkrec

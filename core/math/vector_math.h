#pragma once

// Functions of whole arrays, by glibc's vector mathematics. All values and results must be finite.

#include <cstddef>

namespace linkrec {

// In place. Where `size` is a multiple of 8, a result does not depend on its position.
void TakeLogarithms(float* values, size_t size);

// In place: scale · exp(max(rate · value, floor)).
void TakeExponentials(float* values, size_t size, float rate, float floor, float scale);

// In place: φ(value) / Φ(value), of the standard normal distribution.
void TakeMillsRatios(float* values, size_t size);

// Turns an even number of independent uniform values in (0, 1] into normal ones with mean 0, by
// Box and Muller's method.
void MakeNormal(float* values, size_t size, float deviation);

}  // namespace linkrec

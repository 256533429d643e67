#pragma once

// Functions that replace each value of an array, using glibc's vector mathematics. All values and
// results must be finite.

#include <cstddef>

namespace linkrec {

// Replaces each value by its natural logarithm. If `size` is a multiple of kVectorWidth, a result
// does not depend on its position in the array.
void TakeLogarithms(float* values, size_t size);

// Replaces each value by scale · exp(max(rate · value, floor)).
void TakeExponentials(float* values, size_t size, float rate, float floor, float scale);

// Replaces each value by φ(value) / Φ(value), the ratio of the standard normal density to its
// distribution function.
void TakeMillsRatios(float* values, size_t size);

// Turns an even number of independent uniform values in (0, 1] into normal ones with mean 0, by
// Box and Muller's method.
void MakeNormal(float* values, size_t size, float deviation);

}  // namespace linkrec

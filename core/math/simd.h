#pragma once

// Helpers for loops that use vector instructions. The instructions are chosen at run time, so that
// one binary is both fast and portable.

#include <cstddef>
#include <cstdint>
#include <cstring>

// Compiles a function, with all that it calls inlined, once for AVX2 with FMA and once for any
// processor. It is off under ThreadSanitizer, which crashes because the choice between the two is
// made before the sanitizer has started.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define LINKREC_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
// Compiles a function for AVX-512 alone. It may be called only if HasWideVectors returns true.
#define LINKREC_WIDELY_VECTORISED [[gnu::target("arch=x86-64-v4"), gnu::flatten]]
// Processors from before VBMI2 slow down when they use AVX-512.
#define LINKREC_HAS_WIDE_VECTORS \
  (__builtin_cpu_supports("x86-64-v4") != 0 && __builtin_cpu_supports("avx512vbmi2") != 0)
#else
#define LINKREC_VECTORISED
#define LINKREC_WIDELY_VECTORISED
#define LINKREC_HAS_WIDE_VECTORS false
#endif

namespace linkrec {

inline bool HasWideVectors() { return LINKREC_HAS_WIDE_VECTORS; }

// The number of values in one vector.
inline constexpr size_t kVectorWidth = 8;

// The two compiled versions of a function pass these types differently, so any function that takes
// or returns one must be inlined.
using FloatVector = float __attribute__((vector_size(kVectorWidth * sizeof(float))));
using IntVector = int32_t __attribute__((vector_size(kVectorWidth * sizeof(int32_t))));

[[gnu::always_inline]] inline FloatVector Load(const float* from) {
  FloatVector vector;
  std::memcpy(&vector, from, sizeof(vector));
  return vector;
}

[[gnu::always_inline]] inline void Save(FloatVector vector, float* to) {
  std::memcpy(to, &vector, sizeof(vector));
}

[[gnu::always_inline]] inline FloatVector Max(FloatVector a, FloatVector b) {
  return a > b ? a : b;
}
[[gnu::always_inline]] inline FloatVector Min(FloatVector a, FloatVector b) {
  return a < b ? a : b;
}

inline float Dot(const float* a, const float* b, size_t size) {
  FloatVector sums = {};
  size_t i = 0;
  for (; i + kVectorWidth <= size; i += kVectorWidth) sums += Load(a + i) * Load(b + i);
  sums += __builtin_shufflevector(sums, sums, 4, 5, 6, 7, 0, 1, 2, 3);
  sums += __builtin_shufflevector(sums, sums, 2, 3, 0, 1, 6, 7, 4, 5);
  float sum = sums[0] + sums[1];
  for (; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

// Adds scale · from[i] to each to[i].
inline void AddScaled(float* to, float scale, const float* from, size_t size) {
  size_t i = 0;
  for (; i + kVectorWidth <= size; i += kVectorWidth) {
    Save(Load(to + i) + scale * Load(from + i), to + i);
  }
  for (; i < size; ++i) to[i] += scale * from[i];
}

// Asks the processor to load the values into its cache. It must be inlined, or GCC drops the call
// as having no effect.
[[gnu::always_inline]] inline void Prefetch(const float* values, size_t size) {
  for (size_t i = 0; i < size; i += 64 / sizeof(float)) __builtin_prefetch(values + i);
  __builtin_prefetch(values + size - 1);
}

}  // namespace linkrec

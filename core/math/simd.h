#pragma once

// Loops on vector instructions that are chosen at run time, so that one binary is both fast and
// portable.

#include <cstddef>
#include <cstdint>
#include <cstring>

// Compiles a function, with all that it calls inlined, once for AVX2 with FMA and once for any
// processor. The choice is made before ThreadSanitizer has started, which it does not survive.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define LINKREC_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define LINKREC_VECTORISED
#endif

namespace linkrec {

inline constexpr size_t kLaneCount = 8;

// The clones pass these differently, so a function that takes or returns one must be inlined.
using Lanes = float __attribute__((vector_size(kLaneCount * sizeof(float))));
using IntLanes = int32_t __attribute__((vector_size(kLaneCount * sizeof(int32_t))));

[[gnu::always_inline]] inline Lanes Load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof(lanes));
  return lanes;
}

[[gnu::always_inline]] inline void Save(Lanes lanes, float* to) {
  std::memcpy(to, &lanes, sizeof(lanes));
}

[[gnu::always_inline]] inline Lanes Max(Lanes a, Lanes b) { return a > b ? a : b; }
[[gnu::always_inline]] inline Lanes Min(Lanes a, Lanes b) { return a < b ? a : b; }

inline float Dot(const float* a, const float* b, size_t size) {
  Lanes sums = {};
  size_t i = 0;
  for (; i + kLaneCount <= size; i += kLaneCount) sums += Load(a + i) * Load(b + i);
  sums += __builtin_shufflevector(sums, sums, 4, 5, 6, 7, 0, 1, 2, 3);
  sums += __builtin_shufflevector(sums, sums, 2, 3, 0, 1, 6, 7, 4, 5);
  float sum = sums[0] + sums[1];
  for (; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

// to += scale · from
inline void AddScaled(float* to, float scale, const float* from, size_t size) {
  size_t i = 0;
  for (; i + kLaneCount <= size; i += kLaneCount) {
    Save(Load(to + i) + scale * Load(from + i), to + i);
  }
  for (; i < size; ++i) to[i] += scale * from[i];
}

// GCC would drop a call of this, as having no effect.
[[gnu::always_inline]] inline void Prefetch(const float* values, size_t size) {
  for (size_t i = 0; i < size; i += 64 / sizeof(float)) __builtin_prefetch(values + i);
  __builtin_prefetch(values + size - 1);
}

}  // namespace linkrec

#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>

namespace linkrec {

// The SplitMix64 generator. It costs nothing to seed, so each piece of parallel work gets a stream
// of its own, and results do not depend on how the work was shared out.
class Random {
 public:
  using result_type = uint64_t;

  // Starts the stream that belongs to one combination of keys, such as {seed, step, chunk}.
  Random(std::initializer_list<uint64_t> keys) {
    for (const uint64_t key : keys) state_ = (*this)() ^ key;
  }

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return std::numeric_limits<uint64_t>::max(); }

  uint64_t operator()() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  uint64_t Below(uint64_t bound) { return static_cast<__uint128_t>((*this)()) * bound >> 64; }

  // Returns a number in [0, 1).
  double Uniform() { return ((*this)() >> 11) * 0x1p-53; }

  // Rounds up or down at random, so that the mean of the results is `value`.
  uint64_t Round(double value) { return value + Uniform(); }

 private:
  uint64_t state_ = 0;
};

}  // namespace linkrec

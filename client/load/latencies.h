#pragma once

#include <cstdint>
#include <vector>

namespace linkrec {

// A histogram of times in seconds, in steps of half a percent, of a fixed size however many it
// gets.
class Latencies {
 public:
  void Add(double seconds);
  void Add(const Latencies& other);

  uint64_t count() const { return count_; }

  // The time that `share` of them do not exceed; 0 if there are none.
  double Quantile(double share) const;

 private:
  std::vector<uint64_t> buckets_;
  uint64_t count_ = 0;
};

}  // namespace linkrec

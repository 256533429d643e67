#pragma once

#include <cstdint>
#include <vector>

namespace linkrec {

// A histogram of times in seconds, in steps of half a percent. Its size does not grow with the
// number of times.
class Latencies {
 public:
  void Add(double seconds);
  void Add(const Latencies& other);

  uint64_t count() const { return count_; }

  // Returns the time that `share` of the times do not exceed, or 0 if there are none.
  double Quantile(double share) const;

 private:
  std::vector<uint64_t> buckets_;
  uint64_t count_ = 0;
};

}  // namespace linkrec

#include "client/load/latencies.h"

#include <algorithm>
#include <cmath>

namespace linkrec {
namespace {

constexpr double kShortest = 1e-6;
constexpr double kStep = 0.005;

}  // namespace

void Latencies::Add(double seconds) {
  const size_t bucket = std::ceil(std::log(std::max(seconds / kShortest, 1.0)) / kStep);
  buckets_.resize(std::max(buckets_.size(), bucket + 1));
  ++buckets_[bucket];
  ++count_;
}

void Latencies::Add(const Latencies& other) {
  buckets_.resize(std::max(buckets_.size(), other.buckets_.size()));
  for (size_t i = 0; i < other.buckets_.size(); ++i) buckets_[i] += other.buckets_[i];
  count_ += other.count_;
}

double Latencies::Quantile(double share) const {
  uint64_t seen = 0;
  for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen > 0 && seen >= share * count_) return kShortest * std::exp(bucket * kStep);
  }
  return 0;
}

}  // namespace linkrec

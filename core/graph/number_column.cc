#include "core/graph/number_column.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace linkrec {
namespace {

constexpr int kBucketBits = 18;
constexpr double kBucketSeconds = 1 << 15;

}  // namespace

uint64_t NumberColumn::Encode(std::optional<double> number) {
  if (!number) return 0;
  if (!std::isnormal(*number)) return 1;
  const bool is_small = *number > 0 && *number < std::numeric_limits<uint32_t>::max();
  return is_small && *number == std::floor(*number) ? static_cast<uint64_t>(*number) + 1
                                                    : std::bit_cast<uint64_t>(*number);
}

uint32_t NumberColumn::BucketOf(double number) const {
  constexpr double kBuckets = 1 << kBucketBits;
  if (holds_times_) return std::clamp(number / kBucketSeconds + kBuckets / 2, 0.0, kBuckets - 1);
  constexpr double kLargest = std::numeric_limits<float>::max();
  // Adding 0 takes the sign from a negative zero.
  const auto bits =
      std::bit_cast<uint32_t>(static_cast<float>(std::clamp(number, -kLargest, kLargest)) + 0.0F);
  constexpr uint32_t kSign = 1U << 31;
  return (bits >= kSign ? ~bits : bits | kSign) >> (32 - kBucketBits);
}

void NumberColumn::ForEachSetIn(double least, double most,
                                absl::FunctionRef<bool(const NeighborList&)> visit) const {
  const uint32_t last = BucketOf(most);
  used_buckets_.ForEachFrom(BucketOf(least), [&](uint32_t bucket, Time) {
    return bucket <= last && visit(buckets_.Of(bucket));
  });
}

bool NumberColumn::Set(NodeId node, std::optional<double> number) {
  const uint64_t code = Encode(number);
  if (code == codes_[node]) return false;
  const std::optional<double> old = Of(node);
  if (!old || !number || BucketOf(*old) != BucketOf(*number)) {
    if (old) buckets_.Remove(BucketOf(*old), node);
    if (number) buckets_.Add(BucketOf(*number), node);
  }
  node_count_ += (old ? 0 : 1) - (number ? 0 : 1);
  codes_.Set(node, code);
  return true;
}

void NumberColumn::Settle() {
  std::vector<LinkEdit> edits;
  for (const uint32_t bucket : buckets_.Settle()) {
    const bool is_used = !buckets_.Of(bucket).empty();
    if (is_used != used_buckets_.Contains(bucket))
      edits.push_back({0, bucket, is_used ? kNoTime : LinkEdit::kRemoval});
  }
  if (!edits.empty()) used_buckets_ = used_buckets_.With(edits);
}

void NumberColumn::ForEachEditedNode(const NumberColumn& before,
                                     absl::FunctionRef<void(NodeId)> visit) const {
  codes_.ForEachUnshared(before.codes_, [&](NodeId node) {
    if (codes_[node] != before.codes_[node]) visit(node);
  });
}

}  // namespace linkrec

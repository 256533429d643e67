#include "core/graph/erased_ids.h"

#include <algorithm>
#include <bit>

namespace linkrec {
namespace {

constexpr int kDayBits = 16;
constexpr Time kLastDay = (1 << kDayBits) - 1;
constexpr Time kSecondsPerDay = 86'400;

size_t BucketOf(uint64_t hash) { return hash >> (64 - std::countr_zero(ErasedIds::kBuckets)); }
Time EndOf(uint64_t entry) { return (entry & kLastDay) * kSecondsPerDay; }

// Returns the hash's entry, or the place where it belongs.
auto Locate(std::span<const uint64_t> entries, uint64_t hash) {
  const auto first = std::ranges::lower_bound(entries, hash << kDayBits);
  const bool found = first != entries.end() && *first >> kDayBits << kDayBits == hash << kDayBits;
  return std::span(first, found ? 1 : 0);
}

// Returns the entries with `replacement` in the place of `old`, which is a part of them.
std::vector<uint64_t> Replaced(std::span<const uint64_t> entries, std::span<const uint64_t> old,
                               std::span<const uint64_t> replacement) {
  std::vector<uint64_t> result;
  result.reserve(entries.size() - old.size() + replacement.size());
  result.insert(result.end(), entries.data(), old.data());
  result.insert(result.end(), replacement.begin(), replacement.end());
  result.insert(result.end(), old.data() + old.size(), entries.data() + entries.size());
  return result;
}

}  // namespace

std::span<const uint64_t> ErasedIds::Bucket(size_t bucket) const {
  if (bucket >= buckets_.size() || buckets_[bucket] == nullptr) return {};
  return *buckets_[bucket];
}

void ErasedIds::SetBucket(size_t bucket, std::vector<uint64_t> entries) {
  size_ += entries.size() - Bucket(bucket).size();
  buckets_.Grow(kBuckets);
  buckets_.Edit(bucket) =
      entries.empty() ? nullptr : std::make_shared<const std::vector<uint64_t>>(std::move(entries));
}

bool ErasedIds::Contains(uint64_t hash, Time now) const {
  const auto found = Locate(Bucket(BucketOf(hash)), hash);
  return !found.empty() && now < EndOf(found[0]);
}

void ErasedIds::Add(uint64_t hash, Time until) {
  const Time day = std::clamp<Time>((until + kSecondsPerDay - 1) / kSecondsPerDay, 0, kLastDay);
  const uint64_t entry = hash << kDayBits | day;
  const std::span<const uint64_t> entries = Bucket(BucketOf(hash));
  const auto old = Locate(entries, hash);
  if (old.empty() || old[0] < entry) SetBucket(BucketOf(hash), Replaced(entries, old, {&entry, 1}));
}

void ErasedIds::Remove(uint64_t hash) {
  const std::span<const uint64_t> entries = Bucket(BucketOf(hash));
  const auto old = Locate(entries, hash);
  if (!old.empty()) SetBucket(BucketOf(hash), Replaced(entries, old, {}));
}

bool ErasedIds::HasEnded(size_t bucket, Time now) const {
  return std::ranges::any_of(Bucket(bucket), [&](uint64_t entry) { return EndOf(entry) <= now; });
}

size_t ErasedIds::RemoveEnded(size_t bucket, Time now) {
  std::vector<uint64_t> entries(Bucket(bucket).begin(), Bucket(bucket).end());
  const size_t count = std::erase_if(entries, [&](uint64_t entry) { return EndOf(entry) <= now; });
  entries.shrink_to_fit();
  if (count > 0) SetBucket(bucket, std::move(entries));
  return count;
}

}  // namespace linkrec

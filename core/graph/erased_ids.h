#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/graph/cow_array.h"
#include "core/graph/types.h"

namespace linkrec {

// Remembers the ids of a graph's deleted nodes for a while, so that a late write cannot bring one
// back. It holds no id, but 62 bits of a keyed hash of each, and takes 8 bytes for it. With a
// million ids remembered, one new id in 4 trillion is mistaken for one of them.
//
// Copies are cheap and independent, with CowArray's rule for threads.
class ErasedIds {
 public:
  // The top bits of a hash choose its bucket. An entry of a bucket has the lowest 48 bits of the
  // hash, and below them the day, counted from 1970, at whose start it ends. Entries ascend.
  static constexpr size_t kBuckets = size_t{1} << 14;

  // The key of the hash, which is empty until the graph's first deletion.
  const std::string& key() const { return key_; }
  void set_key(std::string key) { key_ = std::move(key); }

  // This counts the entries that have ended, until RemoveEnded takes them away.
  size_t size() const { return size_; }

  bool Contains(uint64_t hash, Time now) const;
  // Remembers the hash until the first midnight, in UTC, that is not before `until`.
  void Add(uint64_t hash, Time until);
  void Remove(uint64_t hash);

  bool HasEnded(size_t bucket, Time now) const;
  // Returns how many entries it took away.
  size_t RemoveEnded(size_t bucket, Time now);

  std::span<const uint64_t> Bucket(size_t bucket) const;
  void SetBucket(size_t bucket, std::vector<uint64_t> entries);

  // Visits, in ascending order, the buckets that have changed since this was copied from `before`.
  template <typename Visit>
  void ForEachEditedBucket(const ErasedIds& before, Visit visit) const {
    buckets_.ForEachUnshared(before.buckets_, [&](size_t bucket) {
      if (Bucket(bucket).data() != before.Bucket(bucket).data()) visit(bucket);
    });
  }

 private:
  std::string key_;
  // This is empty until the first entry comes, and an empty bucket is null.
  CowArray<std::shared_ptr<const std::vector<uint64_t>>, 4> buckets_;
  size_t size_ = 0;
};

}  // namespace linkrec

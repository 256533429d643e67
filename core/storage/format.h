// The versions of the format of stores, backups and snapshots.
//
//   1  The first.
//   2  Adds the records of paged_records.h, free node numbers, more kinds of rules, and fields at
//      the ends of three values. Models are protobuf messages, and say so in their first byte.
//
// A later format only adds to an earlier one, and a record whose coding changes says which coding
// it has. So every store of an earlier format is also a valid store of this one, whose old records
// are converted as they are read. Migrating rewrites no data, and is one atomic step: just before
// the first write to the store, its FORMAT file is replaced, which keeps out the versions that
// would misread what comes next.

#pragma once

#include <cstdint>

namespace linkrec {

inline constexpr uint64_t kStoreFormat = 2;

constexpr bool IsReadableFormat(uint64_t format) { return format >= 1 && format <= kStoreFormat; }

}  // namespace linkrec

#pragma once

#include <optional>

#include "absl/container/flat_hash_map.h"
#include "core/graph/receipts.h"

namespace linkrec {

// Finds a catalog's receipts by their keys. It stays right as long as all changes of those receipts
// go through it. One thread at a time may use it.
class ReceiptIndex {
 public:
  explicit ReceiptIndex(const Receipts& receipts);

  // Returns the answer that the request with that key has got, unless that is too long before
  // `now`.
  std::optional<WriteResult> Find(const Receipts& receipts, const RequestKey& key, Time now) const;

  // Stores the receipt in `receipts`, and remembers where.
  void Add(const Receipt& receipt, Receipts& receipts);

  // Removes the receipts that are too old at `now` for a retry to be recognised by them.
  void RemoveExpired(Time now, Receipts& receipts);

 private:
  absl::flat_hash_map<RequestKey, Revision> revisions_;
};

}  // namespace linkrec

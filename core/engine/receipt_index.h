#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/graph/receipts.h"

namespace linkrec {

// Returns the slots of the receipts that are more than a day old. On a busy store later writes take
// their slots long before that, so removing them costs nothing there.
std::vector<size_t> ExpiredSlots(const Receipts& receipts, Time now);

// Finds a catalog's receipts by their keys. It stays right as long as all changes of those receipts
// go through it. One thread at a time may use it.
class ReceiptIndex {
 public:
  explicit ReceiptIndex(const Receipts& receipts);

  // Returns the answer that the request with that key has got, unless that is too long before
  // `now`.
  std::optional<WriteResult> Find(const Receipts& receipts, const RequestKey& key, Time now) const;

  // Stores the receipt in `receipts`, in place of any older one with its key.
  void Add(const Receipt& receipt, Receipts& receipts);

  // Removes the receipts of ExpiredSlots.
  void RemoveExpired(Time now, Receipts& receipts);

 private:
  void Clear(size_t slot, Receipts& receipts);

  absl::flat_hash_map<RequestKey, size_t> slots_;
};

}  // namespace linkrec

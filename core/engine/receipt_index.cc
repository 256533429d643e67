#include "core/engine/receipt_index.h"

#include <algorithm>

namespace linkrec {

ReceiptIndex::ReceiptIndex(const Receipts& receipts) {
  receipts.ForEachEditedSlot({}, [&](size_t slot) {
    const Receipt receipt = receipts.At(slot);
    Revision& latest = revisions_[receipt.key];
    latest = std::max(latest, receipt.result.revision);
  });
}

std::optional<WriteResult> ReceiptIndex::Find(const Receipts& receipts, const RequestKey& key,
                                              Time now) const {
  const auto found = revisions_.find(key);
  if (found == revisions_.end()) return std::nullopt;
  const Receipt receipt = receipts.At(Receipts::SlotOf(found->second));
  return now - receipt.time > kRetrySeconds ? std::nullopt : std::optional(receipt.result);
}

void ReceiptIndex::RemoveExpired(Time now, Receipts& receipts) {
  const Receipts before = receipts;
  before.ForEachEditedSlot({}, [&](size_t slot) {
    if (now - before.At(slot).time > kRetrySeconds) receipts.Set(slot, {});
  });
  *this = ReceiptIndex(receipts);
}

void ReceiptIndex::Add(const Receipt& receipt, Receipts& receipts) {
  const size_t slot = Receipts::SlotOf(receipt.result.revision);
  const Receipt replaced = receipts.At(slot);
  const auto old = revisions_.find(replaced.key);
  if (old != revisions_.end() && old->second == replaced.result.revision) revisions_.erase(old);
  receipts.Set(slot, receipt);
  revisions_[receipt.key] = receipt.result.revision;
}

}  // namespace linkrec

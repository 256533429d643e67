#include "core/engine/receipt_index.h"

namespace linkrec {

std::vector<size_t> ExpiredSlots(const Receipts& receipts, Time now) {
  constexpr Time kDay = 86'400;
  std::vector<size_t> slots;
  receipts.ForEachEditedSlot({}, [&](size_t slot) {
    if (now - receipts.At(slot).time > kDay) slots.push_back(slot);
  });
  return slots;
}

ReceiptIndex::ReceiptIndex(const Receipts& receipts) {
  receipts.ForEachEditedSlot({}, [&](size_t slot) { slots_[receipts.At(slot).key] = slot; });
}

std::optional<WriteResult> ReceiptIndex::Find(const Receipts& receipts, const RequestKey& key,
                                              Time now) const {
  const auto found = slots_.find(key);
  if (found == slots_.end()) return std::nullopt;
  const Receipt receipt = receipts.At(found->second);
  return now - receipt.time > kRetrySeconds ? std::nullopt : std::optional(receipt.result);
}

void ReceiptIndex::Add(const Receipt& receipt, Receipts& receipts) {
  if (const auto older = slots_.find(receipt.key); older != slots_.end())
    Clear(older->second, receipts);
  const size_t slot = Receipts::SlotOf(receipt.result.revision);
  Clear(slot, receipts);
  receipts.Set(slot, receipt);
  slots_[receipt.key] = slot;
}

void ReceiptIndex::RemoveExpired(Time now, Receipts& receipts) {
  for (const size_t slot : ExpiredSlots(receipts, now)) Clear(slot, receipts);
}

void ReceiptIndex::Clear(size_t slot, Receipts& receipts) {
  const Receipt receipt = receipts.At(slot);
  if (receipt == Receipt()) return;
  slots_.erase(receipt.key);
  receipts.Set(slot, {});
}

}  // namespace linkrec

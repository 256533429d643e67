#include "core/graph/name_table.h"

#include <bit>
#include <limits>

#include "absl/hash/hash.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

uint32_t HashOf(std::string_view name) { return absl::Hash<std::string_view>()(name); }

}  // namespace

size_t NameTable::Probe(std::string_view name, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t index = hash & mask;; index = (index + 1) & mask) {
    const Slot& slot = slots_[index];
    if (slot.node == kNoNode || (slot.hash == hash && Name(slot.node) == name)) return index;
  }
}

NodeId NameTable::Find(std::string_view name) const {
  return size_ == 0 ? kNoNode : slots_[Probe(name, HashOf(name))].node;
}

NodeId NameTable::Intern(std::string_view name) {
  static_assert(kPageSize * kMaxIdBytes <= std::numeric_limits<uint16_t>::max());
  Reserve(size_ + 1);
  const uint32_t hash = HashOf(name);
  const size_t index = Probe(name, hash);
  if (slots_[index].node != kNoNode) return slots_[index].node;

  const NodeId node = size_++;
  slots_.Edit(index) = {hash, node};
  pages_.Grow(node / kPageSize + 1);
  Page& page = Unshare(pages_.Edit(node / kPageSize));
  page.bytes += name;
  page.offsets[node % kPageSize + 1] = page.bytes.size();
  if (size_ % kPageSize == 0) page.bytes.shrink_to_fit();
  return node;
}

void NameTable::Reserve(size_t count) {
  if (count * 4 <= slots_.size() * 3) return;
  decltype(slots_) grown;
  grown.Grow(std::bit_ceil(std::max<size_t>(count * 4 / 3 + 1, 64)));
  const size_t mask = grown.size() - 1;
  for (size_t old = 0; old < slots_.size(); ++old) {
    const Slot& slot = slots_[old];
    if (slot.node == kNoNode) continue;
    size_t index = slot.hash & mask;
    while (grown[index].node != kNoNode) index = (index + 1) & mask;
    grown.Edit(index) = slot;
  }
  slots_ = std::move(grown);
}

}  // namespace linkrec

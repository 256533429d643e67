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
  return slots_.size() == 0 ? kNoNode : slots_[Probe(name, HashOf(name))].node;
}

NodeId NameTable::Append(std::string_view name, uint8_t flags) {
  static_assert(kPageSize * kMaxIdBytes <= std::numeric_limits<uint16_t>::max());
  const NodeId node = size_++;
  pages_.Grow(node / kPageSize + 1);
  Page& page = Unshare(pages_.Edit(node / kPageSize));
  page.bytes += name;
  page.offsets[node % kPageSize + 1] = page.bytes.size();
  page.flags[node % kPageSize] = flags;
  if (size_ % kPageSize == 0) page.bytes.shrink_to_fit();
  if ((flags & kOnlyInRules) != 0) ++only_in_rules_;
  if ((flags & kHidden) != 0) ++hidden_;
  return node;
}

NodeId NameTable::Intern(std::string_view name, uint8_t flags) {
  Reserve(size_ + 1);
  return Intern(name, HashOf(name), flags);
}

void NameTable::InternAll(std::span<const std::string_view> names, NodeId* nodes) {
  constexpr size_t kBlock = 64;
  for (size_t first = 0; first < names.size(); first += kBlock) {
    const auto block = names.subspan(first, std::min(kBlock, names.size() - first));
    Reserve(size_ + block.size());
    const size_t mask = slots_.size() - 1;
    std::array<uint32_t, kBlock> hashes;
    for (size_t i = 0; i < block.size(); ++i) hashes[i] = HashOf(block[i]);
    for (size_t i = 0; i < block.size(); ++i) __builtin_prefetch(&slots_[hashes[i] & mask]);

    std::array<NodeId, kBlock> likely;
    size_t count = 0;
    for (size_t i = 0; i < block.size(); ++i) {
      size_t index = hashes[i] & mask;
      while (slots_[index].node != kNoNode && slots_[index].hash != hashes[i])
        index = (index + 1) & mask;
      if (slots_[index].node != kNoNode) likely[count++] = slots_[index].node;
    }
    for (const NodeId node : std::span(likely).first(count)) __builtin_prefetch(Name(node).data());
    for (size_t i = 0; i < block.size(); ++i) nodes[first + i] = Intern(block[i], hashes[i], 0);
  }
}

NodeId NameTable::Intern(std::string_view name, uint32_t hash, uint8_t flags) {
  const size_t index = Probe(name, hash);
  if (slots_[index].node == kNoNode) slots_.Edit(index) = {hash, Append(name, flags)};
  return slots_[index].node;
}

NodeId NameTable::AddNameless() {
  ++nameless_;
  return Append("", 0);
}

bool NameTable::SetFlag(NodeId node, Flag flag, bool value) {
  if (((Flags(node) & flag) != 0) == value) return false;
  Unshare(pages_.Edit(node / kPageSize)).flags[node % kPageSize] ^= flag;
  (flag == kOnlyInRules ? only_in_rules_ : hidden_) += value ? 1 : -1;
  return true;
}

void NameTable::Erase(NodeId node) {
  const size_t length = Name(node).size();
  // Each later entry of the cluster that could not be found across the hole moves into it.
  const size_t mask = slots_.size() - 1;
  size_t hole = Probe(Name(node), HashOf(Name(node)));
  for (size_t next = (hole + 1) & mask; slots_[next].node != kNoNode; next = (next + 1) & mask) {
    const Slot moved = slots_[next];
    if (((next - moved.hash) & mask) < ((next - hole) & mask)) continue;
    slots_.Edit(hole) = moved;
    hole = next;
  }
  slots_.Edit(hole) = {};

  for (const Flag flag : {kOnlyInRules, kHidden}) SetFlag(node, flag, false);
  Page& page = Unshare(pages_.Edit(node / kPageSize));
  page.bytes.erase(page.offsets[node % kPageSize], length);
  const size_t used = std::min(kPageSize, size_ - node / kPageSize * kPageSize);
  for (size_t slot = node % kPageSize + 1; slot <= used; ++slot) page.offsets[slot] -= length;
  ++nameless_;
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

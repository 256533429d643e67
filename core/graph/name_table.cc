#include "core/graph/name_table.h"

#include <bit>
#include <limits>
#include <vector>

#include "absl/hash/hash.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

constexpr size_t kFewestSlots = 64;
// The slots shrink once fewer than one in this many is taken.
constexpr size_t kMostSlotsPerName = 16;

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
  arrival_offsets_.Grow(size_);
  if (reuses_ > 0) arrival_offsets_.Edit(node) = reuses_;
  Page& page = Unshare(pages_.Edit(node / kPageSize));
  page.bytes += name;
  page.offsets[node % kPageSize + 1] = page.bytes.size();
  if (size_ % kPageSize == 0) page.bytes.shrink_to_fit();
  if (flags != 0) SetFlags(node, flags);
  return node;
}

NodeId NameTable::TakeFreeNumber(std::string_view name, uint8_t flags) {
  NodeId node = kNoNode;
  free_.ForEachFrom(0, [&](NodeId lowest, Time) {
    node = lowest;
    return false;
  });
  const LinkEdit removal = LinkEdit::Removal(0, node);
  free_ = free_.With({&removal, 1});
  arrival_offsets_.Edit(node) = arrival_count() - node;
  ++reuses_;
  --nameless_;
  SetName(node, name);
  SetFlags(node, flags);
  return node;
}

void NameTable::SetName(NodeId node, std::string_view name) {
  const size_t old_length = Name(node).size();
  Page& page = Unshare(pages_.Edit(node / kPageSize));
  page.bytes.replace(page.offsets[node % kPageSize], old_length, name);
  const size_t used = std::min(kPageSize, size_ - node / kPageSize * kPageSize);
  for (size_t slot = node % kPageSize + 1; slot <= used; ++slot)
    page.offsets[slot] += name.size() - old_length;
}

NodeId NameTable::Intern(std::string_view name, uint8_t flags) {
  Reserve(named_count() + 1);
  return Intern(name, HashOf(name), flags);
}

void NameTable::InternAll(std::span<const std::string_view> names, NodeId* nodes) {
  constexpr size_t kBlock = 64;
  for (size_t first = 0; first < names.size(); first += kBlock) {
    const auto block = names.subspan(first, std::min(kBlock, names.size() - first));
    Reserve(named_count() + block.size());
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
  if (slots_[index].node == kNoNode)
    slots_.Edit(index) = {hash, free_.empty() ? Append(name, flags) : TakeFreeNumber(name, flags)};
  return slots_[index].node;
}

NodeId NameTable::AddNameless() {
  ++nameless_;
  return Append("", 0);
}

bool NameTable::SetFlag(NodeId node, Flag flag, bool value) {
  if (((Flags(node) & flag) != 0) == value) return false;
  SetFlags(node, Flags(node) ^ flag);
  return true;
}

void NameTable::SetFlags(NodeId node, uint8_t flags) {
  uint8_t& own = Unshare(pages_.Edit(node / kPageSize)).flags[node % kPageSize];
  const auto gain = [&](uint8_t mask) {
    return ((flags & mask) != 0 ? 1 : 0) - ((own & mask) != 0 ? 1 : 0);
  };
  only_in_rules_ += gain(kOnlyInRules);
  private_ += gain(kAnyPrivacy);
  own = flags;
}

void NameTable::Erase(NodeId node) {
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

  SetFlags(node, 0);
  SetName(node, "");
  ++nameless_;
  if (arrival_offsets_[node] == 0) return;
  arrival_offsets_.Edit(node) = 0;
  arrival_offsets_.ReleaseIfBlank(node, std::logical_not());
}

void NameTable::Free(std::span<const NodeId> nodes) {
  // All pages whose numbers are all free share this one.
  static const auto free_page = [] {
    auto page = std::make_shared<Page>();
    page->flags.fill(kFree);
    return page;
  }();
  if (nodes.empty()) return;
  std::vector<LinkEdit> additions;
  additions.reserve(nodes.size());
  for (const NodeId node : nodes) {
    std::shared_ptr<Page>& page = pages_.Edit(node / kPageSize);
    Unshare(page).flags[node % kPageSize] = kFree;
    if (page->flags == free_page->flags) page = free_page;
    additions.push_back({0, node});
  }
  free_ = free_.With(additions);
  if (slots_.size() > kFewestSlots && kMostSlotsPerName * named_count() < slots_.size())
    Rehash(4 * named_count());
}

void NameTable::Reserve(size_t count) {
  if (count * 4 > slots_.size() * 3) Rehash(count * 4 / 3 + 1);
}

void NameTable::Rehash(size_t slot_count) {
  decltype(slots_) resized;
  resized.Grow(std::bit_ceil(std::max(slot_count, kFewestSlots)));
  const size_t mask = resized.size() - 1;
  for (size_t old = 0; old < slots_.size(); ++old) {
    const Slot& slot = slots_[old];
    if (slot.node == kNoNode) continue;
    size_t index = slot.hash & mask;
    while (resized[index].node != kNoNode) index = (index + 1) & mask;
    resized.Edit(index) = slot;
  }
  slots_ = std::move(resized);
}

}  // namespace linkrec

#include "core/graph/neighbor_list.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <new>

namespace linkrec {
namespace {

constexpr size_t kMaxChildren = 64;

// Cuts `size` items into as few pieces of at most `most` as possible, all about as long, and calls
// visit(offset, length) for each.
template <typename Visit>
void ForEachPiece(size_t size, size_t most, Visit visit) {
  const size_t pieces = (size + most - 1) / most;
  for (size_t piece = 0; piece < pieces; ++piece) {
    const size_t begin = size * piece / pieces;
    visit(begin, size * (piece + 1) / pieces - begin);
  }
}

// The last of the ascending nodes that is at most `node`, or else the first. Has no branch that
// depends on them, so searches overlap.
const NodeId* LastUpTo(std::span<const NodeId> nodes, NodeId node) {
  const NodeId* last = nodes.data();
  for (size_t size = nodes.size(); size > 1; size -= size / 2) {
    last += last[size / 2] <= node ? size / 2 : 0;
  }
  return last;
}

// This does the same for kGroup nodes at once, whose searches then wait for memory together.
constexpr size_t kGroup = 8;
std::array<uint32_t, kGroup> LastUpToEach(std::span<const NodeId> nodes,
                                          const std::array<NodeId, kGroup>& sought) {
  std::array<uint32_t, kGroup> lasts{};
  for (uint32_t size = nodes.size(); size > 1; size -= size / 2) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) {
      const uint32_t middle = lasts[i] + size / 2;
      lasts[i] = nodes[middle] <= sought[i] ? middle : lasts[i];
    }
  }
  return lasts;
}

}  // namespace

void NeighborList::Release() {
  if (part_->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  std::destroy_n(reinterpret_cast<NeighborList*>(part_ + 1), part_->child_count);
  ::operator delete(part_);
}

NeighborList NeighborList::NewRun(Run run) {
  if (std::ranges::all_of(run.times, [](Time time) { return time == kNoTime; })) run.times = {};
  void* memory = ::operator new(sizeof(Part) + run.times.size_bytes() + run.nodes.size_bytes());
  auto* part = new (memory)
      Part{1, static_cast<uint32_t>(run.nodes.size()), run.nodes[0], 0, !run.times.empty()};
  Time* times_end = std::ranges::copy(run.times, reinterpret_cast<Time*>(part + 1)).out;
  std::ranges::copy(run.nodes, reinterpret_cast<NodeId*>(times_end));
  return NeighborList(part);
}

NeighborList NeighborList::NewBranch(std::span<const NeighborList> children) {
  uint32_t size = 0;
  for (const NeighborList& child : children) size += child.size();
  void* memory = ::operator new(sizeof(Part) + children.size_bytes());
  auto* part = new (memory)
      Part{1, size, children[0].part_->first, static_cast<uint16_t>(children.size()), false};
  std::uninitialized_copy(children.begin(), children.end(),
                          reinterpret_cast<NeighborList*>(part + 1));
  return NeighborList(part);
}

void NeighborList::AppendRuns(Run all, Lists& out) {
  ForEachPiece(all.nodes.size(), kMaxRun, [&](size_t offset, size_t length) {
    out.push_back(NewRun({all.nodes.subspan(offset, length),
                          all.times.empty() ? all.times : all.times.subspan(offset, length)}));
  });
}

void NeighborList::AppendBranches(std::span<const NeighborList> children, Lists& out) {
  ForEachPiece(children.size(), kMaxChildren, [&](size_t offset, size_t length) {
    out.push_back(length == 1 ? children[offset] : NewBranch(children.subspan(offset, length)));
  });
}

NeighborList NeighborList::Of(std::span<const NodeId> nodes, std::span<const Time> times) {
  if (nodes.empty()) return {};
  if (nodes.size() <= kMaxRun) return NewRun({nodes, times});
  Lists runs;
  AppendRuns({nodes, times}, runs);
  return Join(runs);
}

NeighborList NeighborList::Join(std::span<const NeighborList> parts) {
  if (parts.size() <= 1) return parts.empty() ? NeighborList() : parts[0];
  Lists branches;
  AppendBranches(parts, branches);
  return Join(branches);
}

NeighborList NeighborList::With(std::span<const LinkEdit> edits) const {
  Lists parts;
  AppendEdited(edits, parts);
  return Join(parts);
}

void NeighborList::AppendEdited(std::span<const LinkEdit> edits, Lists& out) const {
  // A branch that removals have thinned out becomes a run again.
  if (size() <= kMaxRun / 2 || is_run()) return AppendMerged(edits, out);

  const std::span<const NeighborList> old = children();
  Lists edited;
  edited.reserve(old.size() + 1);
  size_t kept = 0;
  while (!edits.empty()) {
    const size_t index = ChildFor(edits[0].target);
    const NodeId end = index + 1 < old.size() ? old[index + 1].part_->first : kNoNode;
    const size_t count =
        std::ranges::lower_bound(edits, end, {}, &LinkEdit::target) - edits.begin();
    edited.insert(edited.end(), old.begin() + kept, old.begin() + index);
    old[index].AppendEdited(edits.first(count), edited);
    edits = edits.subspan(count);
    kept = index + 1;
  }
  edited.insert(edited.end(), old.begin() + kept, old.end());
  AppendBranches(edited, out);
}

void NeighborList::AppendMerged(std::span<const LinkEdit> edits, Lists& out) const {
  std::vector<NodeId> nodes;
  std::vector<Time> times;
  nodes.reserve(size() + edits.size());
  times.reserve(size() + edits.size());
  const auto keep = [&](NodeId node, Time time) {
    nodes.push_back(node);
    times.push_back(time);
  };
  auto edit = edits.begin();
  const auto apply_next = [&] {
    if (!edit->removes()) keep(edit->target, edit->time);
    ++edit;
  };
  ForEachRun([&](Run old) {
    for (size_t i = 0; i < old.nodes.size(); ++i) {
      while (edit != edits.end() && edit->target < old.nodes[i]) apply_next();
      if (edit == edits.end() || edit->target != old.nodes[i]) keep(old.nodes[i], old.TimeAt(i));
    }
  });
  while (edit != edits.end()) apply_next();
  AppendRuns({nodes, times}, out);
}

size_t NeighborList::ChildFor(NodeId node) const {
  const std::span<const NeighborList> later = children().subspan(1);
  const auto first_of = [](const NeighborList& child) { return child.part_->first; };
  return std::ranges::upper_bound(later, node, {}, first_of) - later.begin();
}

std::optional<Time> NeighborList::Find(NodeId node) const {
  if (empty()) return std::nullopt;
  if (!is_run()) return children()[ChildFor(node)].Find(node);
  const Run all = run();
  const NodeId* found = LastUpTo(all.nodes, node);
  if (*found != node) return std::nullopt;
  return all.TimeAt(found - all.nodes.data());
}

void NeighborList::ForEachAmong(std::span<const NodeId> nodes,
                                absl::FunctionRef<void(NodeId)> visit) const {
  while (!is_run() && !nodes.empty()) {
    const size_t child = ChildFor(nodes[0]);
    const NodeId end = child + 1 < children().size() ? children()[child + 1].part_->first : kNoNode;
    const size_t count = std::ranges::lower_bound(nodes, end) - nodes.begin();
    children()[child].ForEachAmong(nodes.first(count), visit);
    nodes = nodes.subspan(count);
  }
  for (size_t first = 0; first < nodes.size(); first += kGroup) {
    const std::span<const NodeId> own = run().nodes;
    std::array<NodeId, kGroup> sought;
    for (size_t i = 0; i < kGroup; ++i)
      sought[i] = first + i < nodes.size() ? nodes[first + i] : kNoNode;
    const auto lasts = LastUpToEach(own, sought);
    unsigned found = 0;
    for (size_t i = 0; i < kGroup; ++i) found |= (own[lasts[i]] == sought[i] ? 1U : 0U) << i;
    for (; found != 0; found &= found - 1) visit(sought[std::countr_zero(found)]);
  }
}

bool NeighborList::ForEachCommon(const NeighborList& other, absl::FunctionRef<void(NodeId)> visit,
                                 size_t most) const {
  if (other.size() < size()) return other.ForEachCommon(*this, visit, most);
  std::vector<NodeId> buffer;
  if (!empty()) other.ForEachAmong(Sample(most, buffer), visit);
  return size() <= most;
}

bool NeighborList::ForEachFrom(NodeId first, absl::FunctionRef<bool(NodeId, Time)> visit) const {
  if (empty()) return true;
  if (!is_run()) {
    return std::ranges::all_of(children().subspan(ChildFor(first)), [&](const NeighborList& child) {
      return child.ForEachFrom(first, visit);
    });
  }
  const Run all = run();
  size_t index = std::ranges::lower_bound(all.nodes, first) - all.nodes.begin();
  for (; index < all.nodes.size(); ++index) {
    if (!visit(all.nodes[index], all.TimeAt(index))) return false;
  }
  return true;
}

std::span<const NodeId> NeighborList::Flatten(std::vector<NodeId>& buffer) const {
  if (empty()) return {};
  if (is_run()) return run().nodes;
  buffer.clear();
  ForEachRun([&](Run part) { buffer.insert(buffer.end(), part.nodes.begin(), part.nodes.end()); });
  return buffer;
}

std::span<const NodeId> NeighborList::First(std::span<NodeId> buffer) const {
  if (empty()) return {};
  if (is_run()) return run().nodes.first(std::min(size(), buffer.size()));
  if (children()[0].size() >= buffer.size()) return children()[0].First(buffer);
  size_t count = 0;
  ForEachFrom(0, [&](NodeId node, Time) {
    buffer[count++] = node;
    return count < buffer.size();
  });
  return buffer.first(count);
}

std::span<const NodeId> NeighborList::Sample(size_t most, std::vector<NodeId>& buffer) const {
  if (size() <= most) return Flatten(buffer);
  buffer.clear();
  size_t passed = 0;
  ForEachRun([&](Run part) {
    for (size_t next = buffer.size() * size() / most; next < passed + part.nodes.size();
         next = buffer.size() * size() / most) {
      buffer.push_back(part.nodes[next - passed]);
    }
    passed += part.nodes.size();
  });
  return buffer;
}

void NeighborList::DiffRuns(const NeighborList& before, absl::FunctionRef<void(Run)> put,
                            absl::FunctionRef<void(NodeId)> erase) const {
  if (part_ == before.part_) return;
  // The subtrees still to compare, the lowest on top.
  using Stack = std::vector<const NeighborList*>;
  Stack old_parts(before.empty() ? 0 : 1, &before);
  Stack new_parts(empty() ? 0 : 1, this);
  const auto first_of = [](const Stack& stack) {
    return stack.empty() ? kNoNode : stack.back()->part_->first;
  };
  // Replaces the top by its children, or reports it if it is a run.
  const auto open = [](Stack& stack, const auto& report) {
    const NeighborList& top = *stack.back();
    stack.pop_back();
    if (top.is_run()) report(top.run());
    for (size_t i = top.children().size(); i > 0; --i) stack.push_back(&top.children()[i - 1]);
  };
  const auto erase_run = [&](Run gone) { erase(gone.nodes[0]); };

  while (!old_parts.empty() || !new_parts.empty()) {
    if (first_of(old_parts) != first_of(new_parts)) {
      first_of(old_parts) < first_of(new_parts) ? open(old_parts, erase_run) : open(new_parts, put);
      continue;
    }
    const NeighborList& was = *old_parts.back();
    const NeighborList& is = *new_parts.back();
    if (was.part_ == is.part_ || (was.is_run() && is.is_run())) {
      if (was.part_ != is.part_) put(is.run());
      old_parts.pop_back();
      new_parts.pop_back();
    } else if (is.is_run() || (!was.is_run() && was.size() >= is.size())) {
      open(old_parts, erase_run);
    } else {
      open(new_parts, put);
    }
  }
}

}  // namespace linkrec

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/graph/link_edits.h"

namespace linkrec {

// A set of nodes for each small number, which is what an index is made of. Edits are collected, and
// take effect together. Copies share memory, with CowArray's rule for threads.
class NodeSets {
 public:
  // Takes any key.
  const NeighborList& Of(uint32_t key) const {
    static const NeighborList none;
    return key < sets_.size() ? sets_[key] : none;
  }

  void Add(uint32_t key, NodeId node) {
    sets_.Grow(size_t{key} + 1);
    pending_.push_back({key, node});
  }
  // The node must have been added.
  void Remove(uint32_t key, NodeId node) { pending_.push_back(LinkEdit::Removal(key, node)); }

  bool is_settled() const { return pending_.empty(); }

  // Applies the edits in order, and returns their keys, ascending.
  std::vector<uint32_t> Settle() {
    std::vector<LinkEdit> edits = std::exchange(pending_, {});
    ReduceByLink(edits, sets_.size(), [](std::span<const LinkEdit> history) {
      return std::optional(history.back().time);
    });
    std::vector<uint32_t> keys;
    EditLists(sets_, edits, &keys);
    return keys;
  }

 private:
  NeighborLists sets_;
  std::vector<LinkEdit> pending_;
};

}  // namespace linkrec

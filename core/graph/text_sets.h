#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/name_table.h"
#include "core/graph/node_sets.h"
#include "core/graph/split_array.h"

namespace linkrec {

// A text's number within one TextSets. It may differ after a restart, so nothing that is stored or
// answered may depend on it.
using TextId = uint32_t;
inline constexpr TextId kNoText = kNoNode;

// A set of texts for each node, and for each text the nodes that have it. A node with one text
// costs about 7 bytes, and one without any next to nothing. A text is forgotten once no node has
// it.
//
// The readers take any node, kNoNode too. Copies share memory, with CowArray's rule for threads.
class TextSets {
 public:
  // Returns how many nodes have a text.
  size_t node_count() const { return node_count_; }
  size_t text_count() const { return texts_.named_count(); }
  // All numbers of texts are below this.
  size_t id_count() const { return texts_.size(); }

  // Returns kNoText if no node has the text.
  TextId Find(std::string_view text) const { return texts_.Find(text); }
  std::string_view Text(TextId id) const { return texts_.Name(id); }
  const NeighborList& Holders(TextId id) const { return holders_.Of(id); }

  size_t Count(NodeId node) const {
    const uint32_t code = codes_[node];
    return code == kSeveral ? several_[node].size() : std::min(code, 1U);
  }
  // Calls visit(TextId) for the node's texts, in the order of their numbers.
  template <typename Visit>
  void ForEach(NodeId node, Visit visit) const {
    const uint32_t code = codes_[node];
    if (code == kSeveral) return several_[node].ForEach(visit);
    if (code != 0) visit(code - kFirstText);
  }
  [[gnu::always_inline]] void Prefetch(NodeId node) const { codes_.Prefetch(node); }
  // Whether the node has one of the texts, whose numbers ascend.
  bool HasAny(NodeId node, std::span<const TextId> ids) const {
    bool found = false;
    ForEach(node, [&](TextId id) { found = found || std::ranges::binary_search(ids, id); });
    return found;
  }
  // Both results ascend.
  std::vector<TextId> IdsOf(NodeId node) const;
  std::vector<std::string> TextsOf(NodeId node) const;

  // These return whether they changed anything. A text has 1 to kMaxIdBytes bytes. Call Settle
  // before the holders are read or this is copied.
  bool Set(NodeId node, std::span<const std::string> texts);
  bool Add(NodeId node, std::string_view text);
  bool Remove(NodeId node, std::string_view text);

  bool is_settled() const { return holders_.is_settled(); }
  void Settle();

  // Visits at least the nodes whose texts have changed since this was copied from `before`, which
  // may also be empty.
  void ForEachEditedNode(const TextSets& before, absl::FunctionRef<void(NodeId)> visit) const;

 private:
  static constexpr uint32_t kSeveral = 1;
  static constexpr uint32_t kFirstText = 2;

  bool SetIds(NodeId node, const std::vector<TextId>& ids);

  NameTable texts_;
  // A node's code is 0 for no text, kSeveral, or kFirstText + the number of its only text.
  SplitArray<uint32_t, uint16_t> codes_;
  // The numbers of the texts of each node that has several.
  NeighborLists several_;
  NodeSets holders_;
  size_t node_count_ = 0;
};

}  // namespace linkrec

#include "core/graph/text_sets.h"

#include <algorithm>
#include <functional>

#include "core/base/sort_distinct.h"
#include "core/graph/ties.h"

namespace linkrec {

std::vector<TextId> TextSets::IdsOf(NodeId node) const {
  std::vector<TextId> ids;
  ids.reserve(Count(node));
  ForEach(node, [&](TextId id) { ids.push_back(id); });
  return ids;
}

std::vector<std::string> TextSets::TextsOf(NodeId node) const {
  std::vector<std::string> texts;
  ForEach(node, [&](TextId id) { texts.emplace_back(Text(id)); });
  std::ranges::sort(texts);
  return texts;
}

bool TextSets::Set(NodeId node, std::span<const std::string> texts) {
  std::vector<TextId> ids;
  ids.reserve(texts.size());
  for (const std::string& text : texts) ids.push_back(texts_.Intern(text));
  SortDistinct(ids);
  return SetIds(node, ids);
}

bool TextSets::Add(NodeId node, std::string_view text) {
  const TextId id = texts_.Intern(text);
  std::vector<TextId> ids = IdsOf(node);
  if (std::ranges::binary_search(ids, id)) return false;
  ids.insert(std::ranges::lower_bound(ids, id), id);
  return SetIds(node, ids);
}

bool TextSets::Remove(NodeId node, std::string_view text) {
  std::vector<TextId> ids = IdsOf(node);
  return std::erase(ids, Find(text)) > 0 && SetIds(node, ids);
}

bool TextSets::SetIds(NodeId node, const std::vector<TextId>& ids) {
  const std::vector<TextId> old = IdsOf(node);
  if (ids == old) return false;
  ForEachTie(old, ids, [&](TextId id, bool had, bool has) {
    if (had != has) has ? holders_.Add(id, node) : holders_.Remove(id, node);
  });
  node_count_ += (old.empty() ? 1 : 0) - (ids.empty() ? 1 : 0);
  if (ids.size() > 1) {
    codes_.Set(node, kSeveral);
    several_.Grow(size_t{node} + 1);
    several_.Edit(node) = NeighborList::Of(ids);
    return true;
  }
  codes_.Set(node, ids.empty() ? 0 : kFirstText + ids[0]);
  if (old.size() > 1) {
    several_.Edit(node) = {};
    several_.ReleaseIfBlank(node, std::mem_fn(&NeighborList::empty));
  }
  return true;
}

void TextSets::Settle() {
  std::vector<TextId> unused = holders_.Settle();
  std::erase_if(unused, [&](TextId id) { return !Holders(id).empty(); });
  for (const TextId id : unused) texts_.Erase(id);
  texts_.Free(unused);
}

void TextSets::ForEachEditedNode(const TextSets& before,
                                 absl::FunctionRef<void(NodeId)> visit) const {
  // The number of a text that was forgotten may stand for another by now.
  const bool reuses = texts_.reuse_count() != before.texts_.reuse_count();
  codes_.ForEachUnshared(before.codes_, [&](NodeId node) {
    const uint32_t code = codes_[node];
    if (code != before.codes_[node] ||
        (code == kSeveral
             ? !several_[node].SharesAllWith(before.several_[node])
             : reuses && code != 0 && Text(code - kFirstText) != before.Text(code - kFirstText)))
      visit(node);
  });
}

}  // namespace linkrec

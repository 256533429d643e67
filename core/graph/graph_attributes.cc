// The part of Graph that edits attributes.

#include <utility>

#include "core/graph/graph.h"

namespace linkrec {

EditCounts Graph::Apply(const std::vector<AttributeEdit>& edits) {
  const size_t old_count = node_count();
  std::vector<NodeId> joined;
  EditCounts counts;
  for (const AttributeEdit& edit : edits) {
    const NodeId node = edit.sets_a_value() ? Admit(edit.node, joined) : Find(edit.node);
    for (const AttributeValues& values : edit.attributes)
      ++(node != kNoNode && attributes_.Set(node, values) ? counts.added : counts.unchanged);
  }
  attributes_.Settle();
  MakeRoomFrom(old_count);
  popularity_.Update(*this, std::move(joined));
  KeepTiersIfNeeded();
  return counts;
}

void Graph::ReplaceAttributes(Attributes attributes) {
  attributes_ = std::move(attributes);
  KeepTiersIfNeeded();
}

void Graph::KeepTiersIfNeeded() {
  if (attributes_.empty()) tiers_.reset();
  if (attributes_.empty() || tiers_) return;
  PopularityTiers& tiers = tiers_.emplace();
  for (NodeId node = 0; node < node_count(); ++node) tiers.Move(node, InDegree(node));
  tiers.Settle();
}

}  // namespace linkrec

// The part of Graph that merges one node into another.

#include <utility>

#include "core/graph/graph.h"

namespace linkrec {
namespace {

// Returns the pairs that start or end at `old`, with `heir` in its place. `from` has their times.
std::vector<LinkEdit> Inherited(const NeighborLists& from, const NeighborList& sources, NodeId old,
                                NodeId heir) {
  std::vector<LinkEdit> pairs;
  if (old >= from.size()) return pairs;
  from[old].ForEachFrom(0, [&](NodeId target, Time time) {
    if (target != heir) pairs.push_back({heir, target, time});
    return true;
  });
  sources.ForEach([&](NodeId source) {
    if (source != heir) pairs.push_back({source, heir, from[source].Find(old).value_or(kNoTime)});
  });
  return pairs;
}

bool LastsAsLong(Time until, Time other) {
  return until == kNoTime || (other != kNoTime && until >= other);
}

}  // namespace

void Graph::InheritRules(NodeId old, NodeId heir) {
  for (const RuleKind kind : kPairRules) {
    PairRules& rules = rules_[IndexOf(kind)];
    const bool ends_with_link = kind == RuleKind::kUnfollowed || kind == RuleKind::kRequested;
    std::vector<LinkEdit> gained;
    for (const LinkEdit& rule : Inherited(rules.lists(), rules.To(old), old, heir)) {
      const auto [source, target] = AsStored(kind, {rule.source, rule.target});
      const std::optional<Time> own = rules.From(source).Find(target);
      if ((own && LastsAsLong(*own, rule.time)) || (ends_with_link && HasLink(source, target)))
        continue;
      gained.push_back({source, target, rule.time});
    }
    rules.Apply(std::move(gained), node_count());
  }
  for (const std::string& reason : ReasonsForHiding(old)) SetHidden(heir, reason, true);
  hide_reasons_.Settle();
  if ((names_.Flags(old) & NameTable::kPrivateFollows) != 0)
    names_.SetFlag(heir, NameTable::kPrivateFollows, true);
}

void Graph::InheritAttributes(NodeId old, NodeId heir) {
  for (size_t slot = 0; slot < attributes_.slot_count(); ++slot) {
    if (attributes_.At(slot) == nullptr) continue;
    Attribute& attribute = attributes_.Edit(slot);
    for (const std::string& text : attribute.blocked.TextsOf(old))
      attribute.blocked.Add(heir, text);
    if (attribute.Of(heir).empty()) attributes_.Set(heir, attribute.Of(old));
  }
  attributes_.Settle();
}

EditCounts Graph::Merge(const std::string& old_name, const std::string& new_name,
                        IsNeeded is_needed) {
  const NodeId old = Find(old_name);
  const NodeId heir = Mention(new_name);
  if (IsMember(old)) names_.SetFlag(heir, NameTable::kOnlyInRules, false);

  std::vector<LinkEdit> links = Inherited(out_, In(old), old, heir);
  std::erase_if(links, [&](const LinkEdit& link) { return HasBlock(link.source, link.target); });
  const uint64_t gained = Apply(std::move(links)).added;
  InheritRules(old, heir);
  InheritAttributes(old, heir);
  popularity_.Update(*this, {heir});
  DeleteNodes({old_name}, is_needed);
  return {.added = gained, .removed = 1};
}

}  // namespace linkrec

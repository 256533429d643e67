#include "core/training/members_only.h"

#include <algorithm>
#include <utility>

namespace linkrec {
namespace {

// `new_numbers` has kNoNode for each node that is left out.
NeighborLists Renumbered(const NeighborLists& lists, const std::vector<NodeId>& original_numbers,
                         const std::vector<NodeId>& new_numbers) {
  NeighborLists result;
  result.Grow(original_numbers.size());
  std::vector<LinkEdit> links;
  for (NodeId node = 0; node < original_numbers.size(); ++node) {
    if (original_numbers[node] >= lists.size()) continue;
    links.clear();
    lists[original_numbers[node]].ForEachFrom(0, [&](NodeId other, Time time) {
      if (new_numbers[other] != kNoNode) links.push_back({node, new_numbers[other], time});
      return true;
    });
    std::ranges::sort(links, {}, &LinkEdit::target);
    if (!links.empty()) result.Edit(node) = NeighborList().With(links);
  }
  return result;
}

Attributes Renumbered(const Attributes& attributes, const std::vector<NodeId>& original_numbers) {
  Attributes result;
  for (const Attribute* attribute : attributes.All()) {
    TextSets& texts = result.Define(attribute->name, attribute->kind).texts;
    for (NodeId node = 0; node < original_numbers.size(); ++node)
      texts.Set(node, attribute->texts.TextsOf(original_numbers[node]));
    result.Settle();
  }
  return result;
}

}  // namespace

MembersOnly MembersOnly::Of(const Graph& original) {
  const NameTable& names = original.names();
  std::vector<NodeId> members;
  members.reserve(original.member_count());
  for (NodeId node = 0; node < original.node_count(); ++node) {
    if (original.IsMember(node)) members.push_back(node);
  }
  const Attributes attributes = original.attributes().Learnable();
  if (members.size() == names.arrival_count()) {
    Graph graph = original;
    graph.ReplaceAttributes(attributes);
    return {std::move(graph), std::move(members)};
  }

  std::ranges::sort(members, {}, [&](NodeId node) { return names.Arrival(node); });
  std::vector<NodeId> new_numbers(original.node_count(), kNoNode);
  NameTable new_names;
  new_names.Reserve(members.size());
  for (const NodeId node : members)
    new_numbers[node] = new_names.Intern(names.Name(node), names.Flags(node));
  Graph::AllRules rules;
  for (const RuleKind kind : kPairRules)
    rules[IndexOf(kind)] =
        PairRules(Renumbered(original.rules(kind).lists(), members, new_numbers));
  return {Graph(original.undirected(), std::move(new_names),
                Renumbered(original.out_lists(), members, new_numbers), std::move(rules),
                original.edit_count(), Renumbered(attributes, members)),
          std::move(members)};
}

}  // namespace linkrec

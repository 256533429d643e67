// The part of Graph that leaves out the follows that are private.

#include "core/graph/graph.h"

namespace linkrec {
namespace {

// Beyond this share of edited links, starting afresh is quicker than following the edits.
constexpr uint64_t kMostEditedShare = 16;

}  // namespace

bool Graph::IsPublicLink(NodeId source, NodeId target) const {
  return !HasPrivateFollows(source) && !(undirected_ && HasPrivateFollows(target));
}

Graph Graph::Public() const {
  std::vector<LinkEdit> removals;
  for (NodeId node = 0; node < node_count(); ++node) {
    if (!HasPrivateFollows(node)) continue;
    Out(node).ForEach([&](NodeId other) { removals.push_back(LinkEdit::Removal(node, other)); });
  }
  Graph result = *this;
  result.Apply(std::move(removals));
  result.rules_ = rules_;
  result.edit_count_ = edit_count_;
  return result;
}

Graph Graph::Public(const Graph& before, const Graph& public_before) const {
  if (kMostEditedShare * (edit_count_ - before.edit_count_) > link_count_) return Public();

  // The edits of each link come in order, so that what is there now is added last.
  std::vector<LinkEdit> edits;
  std::vector<LinkEdit> additions;
  const auto remove = [&](NodeId source, Run run) {
    for (const NodeId target : run.nodes) edits.push_back(LinkEdit::Removal(source, target));
  };
  const auto add = [&](NodeId source, Run run) {
    for (size_t i = 0; i < run.nodes.size(); ++i) {
      if (IsPublicLink(source, run.nodes[i]))
        additions.push_back({source, run.nodes[i], run.TimeAt(i)});
    }
  };
  const NeighborList none;
  out_.ForEachUnshared(before.out_, [&](NodeId node) {
    const NeighborList& old = node < before.node_count() ? before.Out(node) : none;
    old.DiffRuns(
        Out(node), [&](Run run) { remove(node, run); }, [](NodeId) {});
    Out(node).DiffRuns(
        old, [&](Run run) { add(node, run); }, [](NodeId) {});
  });
  std::vector<NodeId> relabelled;
  ForEachRelabelledNode(before, [&](NodeId node) {
    relabelled.push_back(node);
    if (HasPrivateFollows(node) == before.HasPrivateFollows(node)) return;
    public_before.Out(node).ForEachRun([&](Run run) { remove(node, run); });
    Out(node).ForEachRun([&](Run run) { add(node, run); });
  });
  edits.insert(edits.end(), additions.begin(), additions.end());

  Graph result = public_before;
  result.names_ = names_;
  result.MakeRoomFrom(before.node_count());
  result.Apply(std::move(edits));
  result.popularity_.Update(result, std::move(relabelled));
  result.rules_ = rules_;
  result.hide_reasons_ = hide_reasons_;
  result.ReplaceAttributes(attributes_);
  result.edit_count_ = edit_count_;

  // A list that lacks nothing need not take memory twice.
  ForEachEditedNode(before, [&](NodeId node) {
    if (result.OutDegree(node) == OutDegree(node)) result.out_.Edit(node) = Out(node);
    if (!undirected_ && result.InDegree(node) == InDegree(node)) result.in_.Edit(node) = In(node);
  });
  return result;
}

}  // namespace linkrec

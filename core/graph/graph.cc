#include "core/graph/graph.h"

#include <numeric>
#include <optional>
#include <utility>

#include "core/base/priority.h"
#include "core/graph/link_edits.h"

namespace linkrec {
namespace {

std::vector<NodeId> NodeRange(size_t begin, size_t end) {
  std::vector<NodeId> nodes(end - begin);
  std::iota(nodes.begin(), nodes.end(), begin);
  return nodes;
}

}  // namespace

Graph::Graph(bool undirected, NameTable names, NeighborLists out, AllRules rules,
             uint64_t edit_count, Attributes attributes, TextSets hide_reasons)
    : undirected_(undirected),
      edit_count_(edit_count),
      names_(std::move(names)),
      out_(std::move(out)),
      rules_(std::move(rules)),
      hide_reasons_(std::move(hide_reasons)) {
  if (!undirected_) BuildIncoming();
  out_degrees_.Grow(node_count());
  in_degrees_.Grow(node_count());
  for (NodeId node = 0; node < node_count(); ++node) {
    if (!Out(node).empty()) out_degrees_.Edit(node) = Out(node).size();
    if (!In(node).empty()) link_count_ += in_degrees_.Edit(node) = In(node).size();
  }
  if (undirected_) link_count_ /= 2;
  popularity_.Update(*this, NodeRange(0, node_count()));
  ReplaceAttributes(std::move(attributes));
}

void Graph::BuildIncoming() {
  // next[v] starts at the beginning of v's followers and ends at their end.
  std::vector<size_t> next(node_count() + 1);
  for (NodeId source = 0; source < node_count(); ++source) {
    Out(source).ForEach([&](NodeId target) { ++next[target + 1]; });
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<NodeId> followers(next.back());
  for (NodeId source = 0; source < node_count(); ++source) {
    Out(source).ForEach([&](NodeId target) { followers[next[target]++] = source; });
  }
  in_.Grow(node_count());
  for (size_t node = 0, begin = 0; node < node_count(); begin = next[node++]) {
    if (next[node] == begin) continue;
    in_.Edit(node) = NeighborList::Of(std::span(followers).subspan(begin, next[node] - begin));
  }
}

bool Graph::ForEachLink(absl::FunctionRef<bool(NodeId, NodeId, Time)> visit) const {
  for (NodeId source = 0; source < node_count(); ++source) {
    GiveWayAt(source);
    const auto from_source = [&](NodeId target, Time time) { return visit(source, target, time); };
    if (!Out(source).ForEachFrom(undirected_ ? source : 0, from_source)) return false;
  }
  return true;
}

void Graph::ForEachRelabelledNode(const Graph& before,
                                  absl::FunctionRef<void(NodeId)> visit) const {
  names_.ForEachEditedPage(before.names_, [&](size_t page) {
    const size_t end = std::min((page + 1) * NameTable::kPageSize, before.node_count());
    for (NodeId node = page * NameTable::kPageSize; node < end; ++node) {
      if (names_.Flags(node) != before.names_.Flags(node) || Name(node) != before.Name(node) ||
          names_.Arrival(node) != before.names_.Arrival(node))
        visit(node);
    }
  });
}

void Graph::MakeRoomFrom(size_t old_count) {
  if (node_count() == old_count) return;
  out_.Grow(node_count());
  if (!undirected_) in_.Grow(node_count());
  out_degrees_.Grow(node_count());
  in_degrees_.Grow(node_count());
  popularity_.Update(*this, NodeRange(old_count, node_count()));
}

NodeId Graph::AddNamelessNode() {
  const NodeId node = names_.AddNameless();
  MakeRoomFrom(node);
  return node;
}

NodeId Graph::Mention(std::string_view name) {
  const size_t old_count = node_count();
  const NodeId node = names_.Intern(name, NameTable::kOnlyInRules);
  MakeRoomFrom(old_count);
  return node;
}

NodeId Graph::Admit(std::string_view name, std::vector<NodeId>& joined) {
  const uint64_t reuses = names_.reuse_count();
  const NodeId node = names_.Intern(name);
  if (names_.SetFlag(node, NameTable::kOnlyInRules, false) || names_.reuse_count() > reuses)
    joined.push_back(node);
  return node;
}

EditCounts Graph::Apply(Batch batch) {
  const size_t old_count = node_count();
  std::vector<NodeId> members(batch.names.size(), kNoNode);
  std::vector<NodeId> joined;
  const auto number = [&](NodeId local, bool create) {
    if (members[local] != kNoNode) return members[local];
    if (!create) return names_.Find(batch.names.Name(local));
    return members[local] = Admit(batch.names.Name(local), joined);
  };
  for (LinkEdit& edit : batch.edits) {
    edit.source = number(edit.source, !edit.removes());
    edit.target = number(edit.target, !edit.removes());
  }
  const size_t unknown = std::erase_if(batch.edits, [](const LinkEdit& edit) {
    return edit.source == kNoNode || edit.target == kNoNode;
  });
  batch.names = {};
  MakeRoomFrom(old_count);
  popularity_.Update(*this, std::move(joined));
  EditCounts counts = Apply(std::move(batch.edits));
  counts.unchanged += unknown;
  return counts;
}

EditCounts Graph::Apply(std::vector<LinkEdit> edits) {
  ClearRequestsFor(edits);
  const EditCounts counts = Reduce(edits);
  link_count_ += counts.added - counts.removed;
  edit_count_ += counts.added + counts.removed;

  std::vector<NodeId> new_out_degree;
  EditLists(out_, edits, &new_out_degree);
  std::vector<NodeId> new_in_degree;
  if (undirected_) {
    new_in_degree = new_out_degree;
    Reverse(edits, node_count(), /*keep_times=*/true);
    EditLists(out_, edits, &new_in_degree);
  } else if (edits.size() == link_count_ && counts.removed == 0 && edits.size() > node_count()) {
    // These are all the graph's links. Reading them from the lists lets the edits be freed first.
    edits = std::vector<LinkEdit>();
    BuildIncoming();
    for (NodeId node = 0; node < node_count(); ++node) {
      if (!In(node).empty()) new_in_degree.push_back(node);
    }
  } else {
    EditReversedLists(in_, std::move(edits), node_count(), &new_in_degree);
  }
  for (const NodeId node : undirected_ ? new_in_degree : new_out_degree) {
    out_degrees_.Edit(node) = Out(node).size();
  }
  for (const NodeId node : new_in_degree) {
    if (tiers_) tiers_->Move(node, In(node).size());
    in_degrees_.Edit(node) = In(node).size();
  }
  if (tiers_) tiers_->Settle();
  popularity_.Update(*this, std::move(new_in_degree));
  return counts;
}

EditCounts Graph::Reduce(std::vector<LinkEdit>& edits) {
  if (undirected_) {
    for (LinkEdit& edit : edits) {
      if (edit.source > edit.target) std::swap(edit.source, edit.target);
    }
  }
  PairRules& unfollowed = rules_[IndexOf(RuleKind::kUnfollowed)];
  std::vector<LinkEdit> rule_edits;
  EditCounts counts;
  ReduceByLink(edits, node_count(), [&](std::span<const LinkEdit> history) -> std::optional<Time> {
    const NodeId source = history[0].source;
    const NodeId target = history[0].target;
    const Time before = Out(source).Find(target).value_or(LinkEdit::kRemoval);
    const bool had_rule = unfollowed.From(source).Contains(target);
    Time now = before;
    bool has_rule = had_rule;
    for (const LinkEdit& edit : history) {
      const bool linked = now != LinkEdit::kRemoval;
      has_rule = edit.time == LinkEdit::kUnfollow && (linked || has_rule);
      if (edit.removes() != linked) {
        ++counts.unchanged;
      } else {
        ++(linked ? counts.removed : counts.added);
        now = linked ? LinkEdit::kRemoval : edit.time;
      }
    }
    if (has_rule != had_rule)
      rule_edits.push_back({source, target, has_rule ? kNoTime : LinkEdit::kRemoval});
    return now == before ? std::nullopt : std::optional(now);
  });
  unfollowed.Apply(std::move(rule_edits), node_count());
  return counts;
}

}  // namespace linkrec

#include "core/graph/graph.h"

#include <numeric>
#include <optional>
#include <utility>

#include "core/graph/link_edits.h"

namespace linkrec {
namespace {

std::vector<NodeId> NodeRange(size_t begin, size_t end) {
  std::vector<NodeId> nodes(end - begin);
  std::iota(nodes.begin(), nodes.end(), begin);
  return nodes;
}

// `edits` are sorted by link. Appends the nodes whose lists changed to `edited`.
void EditLists(Graph::Lists& lists, std::span<LinkEdit> edits, std::vector<NodeId>* edited) {
  ForEachGroup(edits, &LinkEdit::source, [&](std::span<LinkEdit> group) {
    NeighborList& list = lists.Edit(group[0].source);
    list = list.With(group);
    if (edited != nullptr) edited->push_back(group[0].source);
  });
}

}  // namespace

Graph::Graph(bool undirected, NameTable names, Lists out, uint64_t edit_count)
    : undirected_(undirected),
      edit_count_(edit_count),
      names_(std::move(names)),
      out_(std::move(out)) {
  if (!undirected_) BuildIncoming();
  in_degrees_.Grow(node_count());
  for (NodeId node = 0; node < node_count(); ++node) {
    link_count_ += in_degrees_.Edit(node) = In(node).size();
  }
  if (undirected_) link_count_ /= 2;
  popularity_.Update(*this, NodeRange(0, node_count()));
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
    in_.Edit(node) = NeighborList::Of(std::span(followers).subspan(begin, next[node] - begin));
  }
}

bool Graph::ForEachLink(absl::FunctionRef<bool(NodeId, NodeId, Time)> visit) const {
  for (NodeId source = 0; source < node_count(); ++source) {
    const auto from_source = [&](NodeId target, Time time) { return visit(source, target, time); };
    if (!Out(source).ForEachFrom(undirected_ ? source : 0, from_source)) return false;
  }
  return true;
}

EditCounts Graph::Apply(Batch batch) {
  const size_t old_count = node_count();
  std::vector<NodeId> numbers(batch.names.size(), kNoNode);
  const auto number = [&](NodeId local, bool create) {
    if (numbers[local] == kNoNode) {
      const std::string_view name = batch.names.Name(local);
      numbers[local] = create ? names_.Intern(name) : names_.Find(name);
    }
    return numbers[local];
  };
  for (LinkEdit& edit : batch.edits) {
    edit.source = number(edit.source, !edit.removes());
    edit.target = number(edit.target, !edit.removes());
  }
  const size_t unknown = std::erase_if(batch.edits, [](const LinkEdit& edit) {
    return edit.source == kNoNode || edit.target == kNoNode;
  });

  if (node_count() > old_count) {
    out_.Grow(node_count());
    if (!undirected_) in_.Grow(node_count());
    in_degrees_.Grow(node_count());
    popularity_.Update(*this, NodeRange(old_count, node_count()));
  }
  EditCounts counts = Apply(std::move(batch.edits));
  counts.unchanged += unknown;
  return counts;
}

EditCounts Graph::Apply(std::vector<LinkEdit> edits) {
  const EditCounts counts = Reduce(edits);
  link_count_ += counts.added - counts.removed;
  edit_count_ += counts.added + counts.removed;

  std::vector<NodeId> new_in_degree;
  EditLists(out_, edits, undirected_ ? &new_in_degree : nullptr);
  for (LinkEdit& edit : edits) {
    std::swap(edit.source, edit.target);
    if (!undirected_ && !edit.removes()) edit.time = kNoTime;
  }
  SortBySource(edits, node_count());  // stable, so each group's targets still ascend
  EditLists(undirected_ ? out_ : in_, edits, &new_in_degree);

  for (const NodeId node : new_in_degree) in_degrees_.Edit(node) = In(node).size();
  popularity_.Update(*this, std::move(new_in_degree));
  return counts;
}

EditCounts Graph::Reduce(std::vector<LinkEdit>& edits) const {
  if (undirected_) {
    for (LinkEdit& edit : edits) {
      if (edit.source > edit.target) std::swap(edit.source, edit.target);
    }
  }
  SortByLink(edits, node_count());

  EditCounts counts;
  size_t kept = 0;
  const auto reduce_link = [&](std::span<LinkEdit> history) {
    const NodeId source = history[0].source;
    const NodeId target = history[0].target;
    const Time before = Out(source).Find(target).value_or(LinkEdit::kRemoval);
    LinkEdit outcome{source, target, before};
    for (const LinkEdit& edit : history) {
      if (edit.removes() == outcome.removes()) {
        ++counts.unchanged;
      } else {
        ++(edit.removes() ? counts.removed : counts.added);
        outcome = edit;
      }
    }
    if (outcome.time != before) edits[kept++] = outcome;
  };
  ForEachGroup(edits, &LinkEdit::source, [&](std::span<LinkEdit> of_source) {
    ForEachGroup(of_source, &LinkEdit::target, reduce_link);
  });
  edits.resize(kept);
  return counts;
}

}  // namespace linkrec

#include "tests/support/naive_graph.h"

#include <algorithm>
#include <cmath>

#include "gtest/gtest.h"

namespace linkrec {
namespace {

const NaiveGraph::Names& Lookup(const std::map<std::string, NaiveGraph::Names>& lists,
                                const std::string& node) {
  static const NaiveGraph::Names none;
  const auto found = lists.find(node);
  return found == lists.end() ? none : found->second;
}

NaiveGraph::Names NamesOf(const Graph& graph, const NeighborList& list) {
  NaiveGraph::Names names;
  list.ForEach([&](NodeId node) { names.emplace(graph.Name(node)); });
  return names;
}

}  // namespace

EditCounts NaiveGraph::Apply(const std::vector<NamedEdit>& edits) {
  EditCounts counts;
  for (const NamedEdit& edit : edits) {
    const bool removes = edit.time == LinkEdit::kRemoval;
    if (links.contains({edit.source, edit.target}) != removes) {
      ++counts.unchanged;
      continue;
    }
    ++(removes ? counts.removed : counts.added);
    const auto change = [&](const std::string& from, const std::string& to) {
      if (removes) {
        links.erase({from, to});
        out[from].erase(to);
        in[to].erase(from);
      } else {
        nodes.insert({from, to});
        links[{from, to}] = edit.time;
        out[from].insert(to);
        in[to].insert(from);
      }
    };
    change(edit.source, edit.target);
    if (undirected) change(edit.target, edit.source);
  }
  return counts;
}

const NaiveGraph::Names& NaiveGraph::Out(const std::string& node) const {
  return Lookup(out, node);
}

const NaiveGraph::Names& NaiveGraph::In(const std::string& node) const { return Lookup(in, node); }

std::vector<std::string> NaiveGraph::ByPopularity() const {
  std::vector<std::string> order(nodes.begin(), nodes.end());
  std::ranges::stable_sort(order, std::greater(),
                           [&](const std::string& node) { return In(node).size(); });
  return order;
}

Batch BatchOf(const std::vector<NamedEdit>& edits) {
  Batch batch;
  for (const NamedEdit& edit : edits) batch.Add(edit.source, edit.target, edit.time);
  return batch;
}

Graph GraphOf(const std::vector<NamedEdit>& edits, bool undirected) {
  Graph graph(undirected);
  graph.Apply(BatchOf(edits));
  return graph;
}

std::vector<NamedEdit> RandomEdits(std::mt19937& random, int count, int nodes,
                                   double removal_share) {
  std::uniform_real_distribution<double> uniform;
  const auto node = [&] {
    const double skew = uniform(random) < 0.5 ? 1 : 12;
    return "n" + std::to_string(static_cast<int>(std::pow(uniform(random), skew) * nodes));
  };
  std::vector<NamedEdit> edits;
  while (std::ssize(edits) < count) {
    NamedEdit edit{node(), node()};
    if (uniform(random) < removal_share) {
      edit.time = LinkEdit::kRemoval;
    } else if (uniform(random) < 0.5) {
      edit.time = std::uniform_int_distribution<Time>(-1'000'000'000, 5'000'000'000)(random);
    }
    if (edit.source != edit.target) edits.push_back(edit);
  }
  return edits;
}

void ExpectSameGraph(const Graph& graph, const NaiveGraph& expected) {
  ASSERT_EQ(graph.undirected(), expected.undirected);
  ASSERT_EQ(graph.member_count(), expected.nodes.size());
  ASSERT_EQ(graph.link_count(), expected.links.size() / (expected.undirected ? 2 : 1));
  for (const std::string& name : expected.nodes) {
    const NodeId node = graph.Find(name);
    ASSERT_NE(node, kNoNode) << name;
    ASSERT_EQ(graph.Name(node), name);
    ASSERT_EQ(NamesOf(graph, graph.Out(node)), expected.Out(name)) << name;
    ASSERT_EQ(NamesOf(graph, graph.In(node)), expected.In(name)) << name;
    ASSERT_EQ(graph.OutDegree(node), expected.Out(name).size()) << name;
    ASSERT_EQ(graph.InDegree(node), expected.In(name).size()) << name;
  }
  for (const auto& [ends, time] : expected.links) {
    ASSERT_EQ(graph.Out(graph.Find(ends.first)).Find(graph.Find(ends.second)), time);
  }
  std::vector<std::string> order;
  graph.ForEachByPopularity([&](NodeId node) {
    order.emplace_back(graph.Name(node));
    return true;
  });
  ASSERT_EQ(order, expected.ByPopularity());
}

}  // namespace linkrec

#include "core/evaluation/description.h"

#include <bit>

#include "core/base/random.h"
#include "core/graph/ties.h"

namespace linkrec {
namespace {

// Says how i or j is linked with the middle node k.
enum Tie { kFollower, kFollowed, kMutual };
using Ties = std::array<std::vector<NodeId>, 3>;

struct Type {
  std::string_view links;
  Tie i;
  Tie j;
};

constexpr std::array<Type, 9> kTypes = {{
    {"i->k j->k", kFollower, kFollower},
    {"i->k k->j", kFollower, kFollowed},
    {"j->k k->i", kFollowed, kFollower},
    {"k->i k->j", kFollowed, kFollowed},
    {"i<->k j->k", kMutual, kFollower},
    {"i<->k k->j", kMutual, kFollowed},
    {"j<->k i->k", kFollower, kMutual},
    {"j<->k k->i", kFollowed, kMutual},
    {"j<->k i<->k", kMutual, kMutual},
}};

// Calls visit(middle, ties) for each node.
template <typename Visit>
void ForEachMiddle(const Graph& graph, const Progress& progress, Visit visit) {
  TieScanner scanner;
  Ties ties;
  for (NodeId middle = 0; middle < graph.node_count(); ++middle) {
    if (middle % 4096 == 0 && !progress.Report(1.0 * middle / graph.node_count()).ok()) return;
    for (auto& list : ties) list.clear();
    scanner.ForEach(graph, middle, [&](NodeId other, bool followed, bool follower) {
      const Tie one_way = followed ? kFollowed : kFollower;
      ties[followed && follower ? kMutual : one_way].push_back(other);
    });
    visit(middle, ties);
  }
}

uint64_t TripleCount(const Ties& ties, const Type& type) {
  return ties[type.i].size() * (ties[type.j].size() - (type.i == type.j ? 1 : 0));
}

// Whether the triple with that number, below TripleCount, has the link j → i.
bool IsClosed(const Graph& graph, const Ties& ties, const Type& type, uint64_t number) {
  const size_t i = number % ties[type.i].size();
  size_t j = number / ties[type.i].size();
  if (type.i == type.j && j >= i) ++j;
  return graph.HasLink(ties[type.j][j], ties[type.i][i]);
}

void Count(std::vector<uint64_t>& histogram, uint32_t degree) {
  const size_t bin = std::bit_width(degree);
  if (bin >= histogram.size()) histogram.resize(bin + 1);
  ++histogram[bin];
}

}  // namespace

Description Describe(const Graph& graph, uint64_t most_checked, const Progress& progress) {
  Description description;
  for (size_t type = 0; type < kTypes.size(); ++type) {
    description.transitivity[type].links = kTypes[type].links;
  }
  ForEachMiddle(graph, progress.Step(0, 2), [&](NodeId middle, const Ties& ties) {
    if (!graph.IsMember(middle)) return;
    Count(description.out_degrees, graph.OutDegree(middle));
    Count(description.in_degrees, graph.InDegree(middle));
    description.reciprocated += ties[kMutual].size();
    for (size_t type = 0; type < kTypes.size(); ++type) {
      description.transitivity[type].triples += TripleCount(ties, kTypes[type]);
    }
  });
  if (graph.undirected()) description.reciprocated /= 2;

  Random random{1};
  ForEachMiddle(graph, progress.Step(1, 2), [&](NodeId, const Ties& ties) {
    for (size_t type = 0; type < kTypes.size(); ++type) {
      Transitivity& result = description.transitivity[type];
      const uint64_t count = TripleCount(ties, kTypes[type]);
      const bool all = result.triples <= most_checked;
      const uint64_t checks =
          all ? count : random.Round(1.0 * count * most_checked / result.triples);
      for (uint64_t check = 0; check < checks; ++check) {
        result.closed += IsClosed(graph, ties, kTypes[type], all ? check : random.Below(count));
      }
      result.checked += checks;
    }
  });
  return description;
}

}  // namespace linkrec

// The naive twin of Graph, and seeded random input for both.

#pragma once

#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

struct NamedEdit {
  std::string source;
  std::string target;
  Time time = kNoTime;  // or LinkEdit::kRemoval
};

struct NaiveGraph {
  using Names = std::set<std::string>;

  EditCounts Apply(const std::vector<NamedEdit>& edits);
  const Names& Out(const std::string& node) const;
  const Names& In(const std::string& node) const;
  // All nodes by in-degree, highest first, then by name.
  std::vector<std::string> ByPopularity() const;

  bool undirected = false;
  Names nodes;
  std::map<std::pair<std::string, std::string>, Time> links;  // both ways if undirected
  std::map<std::string, Names> out;
  std::map<std::string, Names> in;
};

Batch BatchOf(const std::vector<NamedEdit>& edits);
Graph GraphOf(const std::vector<NamedEdit>& edits, bool undirected = false);

// Edits among the nodes "n0" to "n<nodes - 1>", with low numbers far likelier at either end.
// About half of the adds have a time.
std::vector<NamedEdit> RandomEdits(std::mt19937& random, int count, int nodes,
                                   double removal_share);

// Fails the running test unless everything that `graph` can tell agrees with `expected`.
void ExpectSameGraph(const Graph& graph, const NaiveGraph& expected);

}  // namespace linkrec

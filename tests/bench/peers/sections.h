#pragma once

// The parts of the benchmark. Each prints its rows, and throws if answers disagree or a call fails.

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "fmt/format.h"

namespace linkrec {

struct BenchSettings {
  double seconds = 5;          // of each load
  uint64_t links = 1'000'000;  // of the smaller graph for scaling; the larger has ten times that
  uint64_t large_links = 10'000'000;
  uint64_t followers = 1'000'000;    // of a giant
  uint64_t churn_edits = 3'600'000;  // an hour at 1,000 a second
  uint64_t churn_nodes = 2'000'000;  // that are created and deleted
};

void BenchLists(const std::string& name, const Graph& graph);
void BenchServing(const std::string& name, const Graph& graph, const BenchSettings& settings);
void BenchGiants(const BenchSettings& settings);
void BenchReplicas(const BenchSettings& settings);
void BenchErasure(const BenchSettings& settings);
void BenchImpressions(const BenchSettings& settings);
void BenchFollowing(const BenchSettings& settings);
void BenchLarge(const BenchSettings& settings);
void BenchScale(const BenchSettings& settings);

// One line of the table: `ours` over `theirs` should be at least, or at most, the target.
struct Comparison {
  static void PrintHeader() {
    fmt::print("graph\tmeasure\tunit\tours\tagainst\tratio\ttarget\tmargin\tspread\n");
  }

  // Returns the turn with the median ratio. Each turn has our figure and theirs, taken together.
  static Comparison OfTurns(std::string graph, std::string measure, std::string unit,
                            std::vector<std::pair<double, double>> turns) {
    const auto ratio = [](const auto& turn) { return turn.first / turn.second; };
    std::ranges::sort(turns, {}, ratio);
    const auto [ours, theirs] = turns[turns.size() / 2];
    return {std::move(graph),
            std::move(measure),
            std::move(unit),
            ours,
            theirs,
            fmt::format("{:.3g} to {:.3g}", ratio(turns.front()), ratio(turns.back()))};
  }

  void AtLeast(double target) const {
    Print(fmt::format(">= {:.3g}", target), ours / theirs / target);
  }
  void AtMost(double target) const {
    Print(fmt::format("<= {:.3g}", target), target / (ours / theirs));
  }
  void ForTheRecord() const { Print("", 0); }

  // The target holds where the margin is 1 or more.
  void Print(const std::string& target, double margin) const {
    fmt::print("{}\t{}\t{}\t{:.4g}\t{:.4g}\t{:.3g}\t{}\t{}\t{}\n", graph, measure, unit, ours,
               theirs, ours / theirs, target, target.empty() ? "" : fmt::format("{:.3g}", margin),
               spread);
    std::fflush(stdout);
  }

  std::string graph;
  std::string measure;
  std::string unit;
  double ours;
  double theirs;
  std::string spread;  // the lowest and the highest ratio of several turns
};

}  // namespace linkrec

#include "tests/support/naive_scores.h"

#include <algorithm>
#include <cmath>

namespace linkrec {
namespace {

double SigmaSquared(const NaiveGraph& graph, const std::string& node) {
  return std::pow(std::sqrt(2.0) * std::max<size_t>(graph.In(node).size(), 1), 2);
}

// What the link a → b conducts, if it exists.
double OneWay(const NaiveGraph& graph, const std::string& a, const std::string& b) {
  return graph.Out(a).contains(b) ? 1 / SigmaSquared(graph, b) : 0;
}

double AllEvidence(const NaiveGraph& graph, const std::string& j, const std::string& i) {
  double total = OneWay(graph, i, j);
  NaiveGraph::Names around = graph.Out(j);
  around.insert(graph.In(j).begin(), graph.In(j).end());
  for (const std::string& k : around) {
    const double first = OneWay(graph, j, k) + OneWay(graph, k, j);
    const double second = OneWay(graph, k, i) + OneWay(graph, i, k);
    total += first * second / (first + second);
  }
  return total;
}

}  // namespace

double NaiveScore(const NaiveGraph& graph, Scorer scorer, const std::string& source,
                  const std::string& target) {
  const double a = graph.Out(source).size();
  const double b = graph.In(target).size();
  const auto index = [&](double s) { return s / (1 / SigmaSquared(graph, target) + s); };
  if (scorer == Scorer::kPopularity) return b;
  if (scorer == Scorer::kPiAll) return index(AllEvidence(graph, source, target));

  double m = 0;
  double pi = 0;
  double adamic_adar = 0;
  double resources = 0;
  for (const std::string& k : graph.Out(source)) {
    if (!graph.Out(k).contains(target)) continue;
    m += 1;
    pi += 1 / (SigmaSquared(graph, k) + SigmaSquared(graph, target));
    adamic_adar += 1 / std::log(std::max<double>(graph.Out(k).size(), 2));
    resources += 1.0 / graph.Out(k).size();
  }
  if (m == 0) return 0;
  return std::map<Scorer, double>{
      {Scorer::kPi, index(pi)},
      {Scorer::kCommonNeighbors, m},
      {Scorer::kSalton, m / std::sqrt(a * b)},
      {Scorer::kSorensen, 2 * m / (a + b)},
      {Scorer::kHubPromoted, m / std::min(a, b)},
      {Scorer::kHubDepressed, m / std::max(a, b)},
      {Scorer::kLeichtHolmeNewman, m / (a * b)},
      {Scorer::kAdamicAdar, adamic_adar},
      {Scorer::kResourceAllocation, resources},
      {Scorer::kJaccard, m / (a + b - m)},
  }
      .at(scorer);
}

}  // namespace linkrec

#include "core/training/orfp/games.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/graph/ties.h"

namespace linkrec::orfp {

Games::Games(const Graph& graph) : degrees_(graph.node_count()), attention_(graph.node_count()) {
  TieScanner ties;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    ties.ForEach(graph, node, [&](NodeId, bool, bool) { ++degrees_[node]; });
  }
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    ties.ForEach(graph, node,
                 [&](NodeId other, bool, bool) { attention_[node] += 1.0 / degrees_[other]; });
  }
  if (degrees_.size() < 2) return;
  std::vector<uint32_t> sorted = degrees_;
  std::ranges::sort(sorted, std::greater());
  const size_t boundary = std::max<size_t>(sorted.size() / 5, 1);
  const double cost = (1.0 / sorted[boundary - 1] + 1.0 / sorted[boundary]) / 2;
  if (cost < 0.25) delta_ = (1 - std::sqrt(1 - 4 * cost)) / 2;
}

double Games::ConnectionsGain(NodeId i, NodeId j) const {
  if (degrees_[i] == 0) return -std::numeric_limits<double>::infinity();
  return delta_ + delta_ * delta_ * degrees_[j] - 1.0 / degrees_[i];
}

double Games::CoAuthorGain(NodeId i, NodeId j) const {
  const double own = degrees_[i];
  const double partner = degrees_[j] + 1.0;
  if (own == 0) return 1 + 2 / partner;
  return (1 + 1 / (own + 1)) / partner - attention_[i] / (own * (own + 1));
}

bool Games::Keeps(Game game, NodeId i, NodeId j) const {
  if (game == Game::kConnections) return ConnectionsGain(i, j) <= 0 && ConnectionsGain(j, i) <= 0;
  return game == Game::kNone || CoAuthorGain(i, j) <= 0 || CoAuthorGain(j, i) <= 0;
}

}  // namespace linkrec::orfp

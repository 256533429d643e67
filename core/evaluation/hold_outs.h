#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/evaluation/splits.h"

namespace linkrec {

// Offers up to ten ways to hide about a tenth of a graph's links, for training and validation. If
// the links' times allow it, the first hides the newest links, and the others do the same to
// earlier states of the graph. Otherwise they are the folds of a random split. It is immutable.
class HoldOuts {
 public:
  // The graph must outlive this and its splits.
  HoldOuts(const Graph& graph, uint64_t seed, bool use_times = true);

  bool by_time() const { return !windows_.empty(); }
  size_t size() const { return by_time() ? windows_.size() : kMostSplits; }
  // `index` must be below size().
  Split Get(size_t index) const;
  // Returns the time from which on the first split hides links. They must be hidden by time.
  Time newest_begin() const { return windows_[0].begin; }

 private:
  static constexpr size_t kMostSplits = 10;

  // The hidden links' times are from `begin` up to, but not including, `end`.
  struct Window {
    Time begin;
    Time end;
  };

  const Graph& graph_;
  uint64_t seed_;
  std::vector<Window> windows_;
};

// Returns the latest state of the graph whose newest links can be hidden by time, if there is one.
// That is the graph itself or, if a large table has lately been copied in with one time, the graph
// before that.
std::optional<Graph> TimedHistory(const Graph& graph);

}  // namespace linkrec

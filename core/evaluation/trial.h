#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "core/evaluation/replay.h"
#include "core/evaluation/splits.h"

namespace linkrec {

// The links that scorers are asked to find in one run of an evaluation, and the moments at which
// they are asked. It is immutable.
class Trial {
 public:
  // Hides a tenth of the links. That is the newest of TimedHistory, if there is one, which is then
  // replayed unless `frozen` is set.
  static Trial OfTenth(const Graph& whole, uint64_t seed, bool frozen);

  // Hides one of the random folds.
  static Trial OfFold(const Graph& graph, int fold, int folds, uint64_t seed);

  // Hides the links that the batch adds, whether the graph has them or not. If they all have times,
  // the graph's other links from the first of those times on are taken away too, and come back in
  // their turn unless `frozen` is set.
  static Trial OfLinks(Graph graph, const Batch& links, bool frozen);

  // This has all links, hidden or not.
  const Graph& whole() const { return whole_; }
  // This has the graph that models may learn from, and all hidden links.
  const Split& split() const { return *split_; }
  bool by_time() const { return by_time_; }
  // Returns 0 if the links are not replayed.
  size_t replay_steps() const { return replay_ ? replay_->size() - first_step_ : 0; }

  // Visits each moment of asking, and counts them from 0. Without a replay, split() is the only
  // one.
  absl::Status ForEachMoment(Replay::Visit visit) const;

 private:
  Trial(Graph whole, Split split)
      : whole_(std::move(whole)), split_(std::make_shared<const Split>(std::move(split))) {}

  Graph whole_;
  std::shared_ptr<const Split> split_;
  bool by_time_ = false;
  std::optional<Replay> replay_;
  size_t first_step_ = 0;
};

}  // namespace linkrec

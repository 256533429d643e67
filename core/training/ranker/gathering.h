// Chooses the users whose pairs the ranker learns from, and gathers their examples.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/base/parallel.h"
#include "core/base/pool.h"
#include "core/base/progress.h"
#include "core/evaluation/replay.h"
#include "core/training/ranker/training_set.h"

namespace linkrec {

// Follows the graph of a replay with the profiles that a served ranker would have. Its trust is
// worked out anew whenever the graph has grown by a tenth, as automatic training does.
class ReplayedProfiles {
 public:
  ReplayedProfiles(size_t resolution, int threads) : resolution_(resolution), threads_(threads) {}

  // The result is valid until the next call.
  const NodeProfiles& Of(std::shared_ptr<const Graph> graph);

 private:
  size_t resolution_;
  int threads_;
  uint64_t links_when_trusted_ = 0;
  std::optional<NodeProfiles> profiles_;
};

// Collects examples. The same calls give the same examples on any number of threads.
class Gatherer {
 public:
  // The attributes must outlive this.
  Gatherer(Purpose purpose, std::span<const LearnedAttribute> attributes, uint64_t seed,
           int threads)
      : purpose_(purpose), attributes_(attributes), seed_(seed), threads_(threads) {}

  struct Users {
    // At most about this many users with a hidden link are taken, and this many without one.
    double with_links;
    double without_links;
    // This is added to the offset of each label.
    float offset = 0;
    // Whether only users who have no known link are taken.
    bool newcomers = false;
  };

  // Adds examples of the users that are `eligible`, with the split's hidden links as the links. The
  // profiles are those of its known graph.
  absl::Status Add(const Split& split, const NodeProfiles& profiles, const Users& users,
                   absl::FunctionRef<bool(NodeId)> eligible, const Progress& progress);

  const std::vector<UserExamples>& examples() const { return examples_; }

 private:
  struct Chosen {
    NodeId user;
    float weight;
    std::vector<NodeId> hidden;
  };

  std::vector<Chosen> Choose(const Split& split, const Users& users,
                             absl::FunctionRef<bool(NodeId)> eligible) const;

  Purpose purpose_;
  std::span<const LearnedAttribute> attributes_;
  uint64_t seed_;
  int threads_;
  uint64_t splits_ = 0;
  std::vector<UserExamples> examples_;
  Pool<Neighborhood> neighborhoods_{static_cast<size_t>(CoreCount())};
};

}  // namespace linkrec

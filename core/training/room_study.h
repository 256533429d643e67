#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/evaluation/list_metrics.h"
#include "core/recommend/recommender.h"
#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// Measures what slots for small accounts cost in recall and gain in spread, for a few shares of the
// slots on the same users. It is not thread-safe.
class RoomStudy {
 public:
  // What `asked` leaves out is the default.
  RoomStudy(const v1::ListSettings& asked, size_t length);

  // Adds the lists of one moment of a trial. `known` is the graph that they were drawn for.
  void Measure(Recommender& recommender, const Answerer& answerer, const Graph& known,
               const ListTest& lists, const Progress& progress);

  bool empty() const { return shares_[0].recalls.lists.empty(); }
  // There must be lists.
  v1::RoomStudy Report() const;

 private:
  struct Share {
    double share;
    Recalls recalls;
    uint64_t slots = 0;
    uint64_t small_slots = 0;
    absl::flat_hash_set<NodeId> accounts;
  };

  Arrangement arrangement_;
  size_t length_;
  // These ascend from 0.
  std::vector<Share> shares_;
  uint64_t follows_ = 0;
  uint64_t small_follows_ = 0;
};

}  // namespace linkrec

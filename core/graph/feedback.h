#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/graph/experiment.h"
#include "core/graph/graph.h"
#include "core/graph/impressions.h"

namespace linkrec {

// What a graph's users were shown, what came of it, and how their lists are to be made. It is kept
// apart from the graph, so that recording a list does not make models and readers catch up.
//
// A follow or a dismissal is credited to the pair's latest impression that it fits: it came after
// that list was made, and within the policy's window of its showing. A pair has at most one credit
// of each kind among the impressions that are remembered. If a later one that fits is reported
// after the link has arrived, the credit moves there.
//
// Copies share memory, with CowArray's rule for threads.
struct Feedback {
  // A write rewrites about this many histories for the sake of deleted accounts.
  static constexpr size_t kMostViewersAtOnce = 1000;

  // Returns null if none is running.
  const Experiment* running_experiment() const;
  // Returns how lists are arranged if neither a request nor an arm says otherwise.
  Arrangement arrangement() const;

  // Records the list's items as shown to the user, who has a name in `graph`. They count as added,
  // as unchanged if they are recorded already, or as skipped if they come too late. After a series
  // of calls, `impressions` must be settled.
  EditCounts Record(const Graph& graph, NodeId user, const ServedList& list, Time now);

  // Whether a new link between the two could be credited to an impression.
  bool MayCredit(const Graph& graph, NodePair link) const;
  // Credits a link that `graph` has, by the link's own time if it has one. In an undirected graph
  // either end may have been shown the other.
  void CreditFollow(const Graph& graph, NodePair link, Time now);
  void CreditDismissal(NodePair pair, Time now);

  // Takes away all that the nodes were shown, and the showings of them as far as kMostViewersAtOnce
  // allows. The others are left to RemoveExpired, and until then those accounts' numbers must not
  // be given out again. The counts stay.
  void Forget(std::vector<NodeId> nodes);

  // Whether the node has a list that has expired, or a history that is of no more use.
  bool HasExpired(NodeId node, Time now) const;
  // Removes those things of the nodes, which may be any numbers. Each node that has no name in
  // `graph` also leaves the histories of up to kMostViewersAtOnce users.
  void RemoveExpired(const Graph& graph, std::span<const NodeId> nodes, Time now);

  // Gives the experiment the next serial number, and drops the oldest beyond kMaxExperimentsKept.
  void Start(Experiment experiment);
  Experiment& EditLatestExperiment() { return Unshare(experiments.back()); }

  // This signs the lists' tokens. A graph of format 1 has none until its next write.
  std::string list_key;
  ListPolicy policy;
  std::optional<LearnedDiscount> learned;
  Impressions impressions;
  // Each list of `impressions` has its rows in the day on which it was shown.
  Days days;
  // The oldest comes first, and only the last can be running. None is null.
  std::vector<std::shared_ptr<Experiment>> experiments;
};

// Returns the latest experiment, and fails unless it has that name.
absl::StatusOr<const Experiment*> LatestExperiment(const Feedback& feedback, std::string_view name);

}  // namespace linkrec

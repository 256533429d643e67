// Lists in process, on one thread, against GraphBLAS.

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/recommend/recommender.h"
#include "core/scorers/formulas/formulas.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/graphblas_peer.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

constexpr size_t kUsers = 10'000;

bool Agree(const std::vector<Suggestion>& ours, Scorer scorer, const std::vector<double>& theirs) {
  const size_t with_evidence = std::ranges::count(ours, Origin::kNetwork, &Suggestion::origin);
  return with_evidence == theirs.size() &&
         std::equal(
             theirs.begin(), theirs.end(), ours.begin(),
             [&](double strength, const Suggestion& item) {
               return std::abs(ScoreOf(*RowOf(scorer).formula, strength) / item.estimate.score -
                               1) < 1e-9;
             });
}

}  // namespace

void BenchLists(const std::string& name, const Graph& graph) {
  std::vector<NodeId> users;
  for (Random random{1}; users.size() < kUsers;) {
    const NodeId node = random.Below(graph.node_count());
    if (graph.OutDegree(node) > 0) users.push_back(node);
  }
  Recommender recommender;
  for (const Scorer scorer : {Scorer::kPi, Scorer::kResourceAllocation}) {
    // Each side gets its best of three runs, and the peer a different batch size in each.
    double ours = HUGE_VAL;
    double theirs = HUGE_VAL;
    for (const size_t batch_size : {100, 1000, 10'000}) {
      std::vector<std::vector<Suggestion>> lists(users.size());
      ours = std::min(ours, Seconds([&] {
                        for (size_t i = 0; i < users.size(); ++i) {
                          lists[i] = recommender.Recommend(graph, {scorer}, users[i],
                                                           CandidateFilter(graph, users[i]), 10);
                        }
                      }));
      const PeerLists peer = GraphBlasLists(graph, scorer, users, batch_size, false);
      theirs = std::min(theirs, peer.seconds);
      for (size_t i = 0; i < users.size(); ++i) {
        Require(Agree(lists[i], scorer, peer.strengths[i]), "GraphBLAS gives another list");
      }
    }
    Comparison{name, fmt::format("{} in process / GraphBLAS", NameOf(scorer)), "lists/s",
               kUsers / ours, kUsers / theirs}
        .AtLeast(3);
    Comparison{name, fmt::format("{} in process / GraphBLAS, sorted rows", NameOf(scorer)),
               "lists/s", kUsers / ours,
               kUsers / GraphBlasLists(graph, scorer, users, 1000, true).seconds}
        .ForTheRecord();
  }
}

}  // namespace linkrec

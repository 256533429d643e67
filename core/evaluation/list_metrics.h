#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/evaluation/recalls.h"
#include "core/evaluation/splits.h"

namespace linkrec {

// Only this many of a list's first entries are measured.
inline constexpr size_t kListDepth = 100;

// The lowest out-degree of each band of users.
inline constexpr std::array<uint32_t, 4> kDegreeBands = {0, 5, 20, 100};

// Each measure is a sum over users. Divide it by `users` to get the mean.
struct ListMetrics {
  // Measures one user's list. `hidden` must ascend and not be empty. `popular` returns whether a
  // node is among the most followed.
  static ListMetrics Of(std::span<const NodeId> list, std::span<const NodeId> hidden, size_t length,
                        absl::FunctionRef<bool(NodeId)> popular);
  ListMetrics& operator+=(const ListMetrics& other);

  double users = 0;
  double recall = 0;
  double precision = 0;
  double ndcg = 0;
  double reciprocal_rank = 0;
  double popular_share = 0;
  std::array<double, kListDepth> recall_curve{};
};

struct BandedMetrics {
  BandedMetrics& operator+=(const BandedMetrics& other);
  ListMetrics Total() const;

  std::array<ListMetrics, kDegreeBands.size()> bands;
  Recalls recalls;
};

// The users on whom scorers' lists are compared, with the links that each should be offered. A
// hidden link counts only if both its ends have known links, because no scorer can find the others.
// It is immutable.
class ListTest {
 public:
  // Draws up to `most_users` of the users that have a hidden link and are `eligible`. The split
  // must outlive the test.
  ListTest(const Split& split, size_t most_users, uint64_t seed,
           absl::FunctionRef<bool(NodeId)> eligible = Anyone);

  size_t size() const { return users_.size(); }
  const std::vector<NodeId>& users() const { return users_; }
  // Returns the nodes that the user should be offered, in ascending order.
  std::span<const NodeId> WantedBy(NodeId user) const { return hidden_.Of(user); }

  // Measures `list_for(user)`, which is called from several threads, at `length`. Without
  // follow-backs, a user's followers do not count as hidden links.
  absl::StatusOr<BandedMetrics> Run(absl::FunctionRef<std::vector<NodeId>(NodeId)> list_for,
                                    size_t length, bool follow_backs, int threads = 0,
                                    const Progress& progress = {}) const;

 private:
  static bool Anyone(NodeId /*user*/) { return true; }

  const Graph& known_;
  HiddenTargets hidden_;
  std::vector<NodeId> users_;
  // The least followed node among the most-followed 1%.
  NodeId least_popular_ = kNoNode;
};

}  // namespace linkrec

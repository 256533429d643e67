// The figures by which the latent space paper describes a graph.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/graph/graph.h"

namespace linkrec {

inline constexpr uint64_t kUsuallyChecked = 1'000'000;

// Counts the triples (i, j, k) in which k has exactly the given links with i and j. A triple is
// closed if j follows i.
struct Transitivity {
  // The links, written like "j->k k->i".
  std::string_view links;
  uint64_t triples = 0;
  // This is less than `triples` if they were sampled.
  uint64_t checked = 0;
  // How many of the checked triples are closed.
  uint64_t closed = 0;
};

struct Description {
  // The number of links whose reverse exists too.
  uint64_t reciprocated = 0;
  // Entry 0 counts the nodes of degree 0, and entry b those from 2^(b−1) to 2^b − 1.
  std::vector<uint64_t> out_degrees;
  std::vector<uint64_t> in_degrees;
  // These are the paper's types 1 to 9.
  std::array<Transitivity, 9> transitivity;
};

// A type with more than `most_checked` triples is sampled, so the time is linear in the number of
// links. If `progress` is cancelled, the result is incomplete.
Description Describe(const Graph& graph, uint64_t most_checked = kUsuallyChecked,
                     const Progress& progress = {});

}  // namespace linkrec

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

// Of the triples (i, j, k) in which k has exactly these links with i and j, the share in which j
// follows i.
struct Transitivity {
  std::string_view links;  // such as "j->k k->i"
  uint64_t triples = 0;
  uint64_t checked = 0;  // fewer than the triples if they were sampled
  uint64_t closed = 0;   // of those checked
};

struct Description {
  uint64_t reciprocated = 0;  // links whose reverse exists
  // Entry 0 counts the nodes of degree 0, and entry b those from 2^(b−1) to 2^b − 1.
  std::vector<uint64_t> out_degrees;
  std::vector<uint64_t> in_degrees;
  std::array<Transitivity, 9> transitivity;  // the paper's types 1 to 9
};

// A type with more than `most_checked` triples is sampled, so the time is linear in the links.
// Once `progress` is cancelled, the result is only a part.
Description Describe(const Graph& graph, uint64_t most_checked = kUsuallyChecked,
                     const Progress& progress = {});

}  // namespace linkrec

// Generators of random graphs. The same settings always give the same graph.

#pragma once

#include <cstdint>
#include <random>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/graph/types.h"

namespace linkrec {

// A sink is called once for each link, with its source and target, and never for a self-link.
using LinkSink = absl::FunctionRef<void(NodeId, NodeId)>;

// The popularity-scaled latent space model: each of n nodes has a position Z ~ N(0,1), and j
// follows i with probability exp(−n²(Zⱼ−Zᵢ)² / 2σᵢ²), where σᵢ is `popularity[i]`.
//
// Beyond six times σᵢ/n that probability is below 2e-8, so only the nodes within that window of
// the sorted positions are tried: about five for each link drawn, instead of all n² pairs.
void DrawLatentSpaceLinks(std::span<const double> popularity, std::mt19937_64& random,
                          LinkSink sink);

struct SocialGraphSettings {
  uint32_t nodes = 10'000;  // at least 2
  double mean_degree = 20;  // above 0, at most half the nodes
  double alpha = 2.5;       // above 1
  uint64_t seed = 1;
};

// Draws from the latent space model with popularities from a power law, P(σ) ∝ σ^−alpha, which are
// scaled to give the mean degree.
void GenerateSocialGraph(const SocialGraphSettings& settings, LinkSink sink);

// The three simulations of the latent space paper. Its power laws are P(k) ∝ k^−alpha on the whole
// numbers; it gives no upper end, and here that is the number of nodes.
struct PaperExampleSettings {
  // 1: the latent space model with popularities from the power law.
  // 2: that model with popularities |N(0,1)|, and `hubs` nodes that 60% of the nodes each follow.
  // 3: in-degrees from the power law, with the followers drawn uniformly.
  int example = 1;
  uint32_t nodes = 1000;  // at least 2
  double alpha = 1.5;
  uint32_t hubs = 100;  // at most the nodes
  uint64_t seed = 1;
};

void GeneratePaperExample(const PaperExampleSettings& settings, LinkSink sink);

}  // namespace linkrec

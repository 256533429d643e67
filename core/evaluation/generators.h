// Random graphs. The same settings always give the same graph.

#pragma once

#include <cstdint>
#include <random>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/graph/types.h"

namespace linkrec {

// Gets each link once, as (source, target), and never a self-link.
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

// That model with popularities from a power law, P(σ) ∝ σ^−alpha, scaled to give the mean degree.
void GenerateSocialGraph(const SocialGraphSettings& settings, LinkSink sink);

}  // namespace linkrec

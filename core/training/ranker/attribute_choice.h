#pragma once

#include <cstdint>
#include <vector>

#include "core/scorers/ranker/learned_attribute.h"

namespace linkrec {

// Returns the attributes that a ranker of this graph should use, the most telling first.
//
// It samples two kinds of pairs, those with a link and those that follow the same node, and
// compares each with the same nodes paired at random. An attribute is left out if chance can
// explain both differences in likeness, since a network would only learn to recognise accounts by
// it. Its weight is that of a linear discriminant: the difference of the mean likeness over its
// variance.
std::vector<LearnedAttribute> ChooseAttributes(const Graph& graph, uint64_t seed);

}  // namespace linkrec

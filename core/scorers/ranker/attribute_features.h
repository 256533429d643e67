// The features that a ranker has only if it has learned from attributes; see features.h.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/scorers/ranker/kinship.h"

namespace linkrec {

// There are none for no attributes.
int AttributeFeatureCount(size_t attribute_count);
std::vector<std::string> AttributeFeatureNames(std::span<const LearnedAttribute> attributes);

// Writes the number whose logarithm is wanted for each of those features. The target may be
// kNoNode.
void FillAttributeRows(const Kinship& kinship, NodeId target, float target_in_degree, float* rows);

}  // namespace linkrec

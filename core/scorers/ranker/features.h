// The features of a pair of nodes, which are the input of the ranker's network. Each is declared
// once, in a table in features.cc or attribute_features.cc. All functions here are thread-safe.

#pragma once

#include <Eigen/Core>
#include <span>
#include <string>
#include <vector>

#include "core/scorers/ranker/neighborhood.h"

namespace linkrec {

// What a feature is about. influences.cc says each in words.
enum class Subject {
  kOfSource,  // It does not depend on the target.
  kFollowers,
  kOwnFollows,
  kLatelyFollowed,
  kLatelyActive,
  kFollowsUser,
  kFollowedByFollowed,
  kSameFollows,
  kSameFollowers,
  kFollowsFollowers,
  kSimilarUsers,
  kNearness,
  kAttributes,
};

// Returns the features' names in the order of their rows. The names are stored with each model.
// Those that need the times of links follow the others, and those of attributes come last.
std::vector<std::string> FeatureNames(bool timed,
                                      std::span<const LearnedAttribute> attributes = {});

int FeatureCount(bool timed, size_t attribute_count = 0);

Subject SubjectOf(int row, bool timed);

// Returns the rows of the features of links that do not depend on the target, in ascending order.
std::vector<int> SourceFeatureRows(bool timed);

// Returns a matrix with a row for each feature and a column for each target, which describes the
// pair of the neighborhood's source and that target. The rows for times are there only if the
// neighborhood's profiles have them, and those of attributes for the ones that it was walked with.
// Training and serving both use it. A column does not depend on the other targets. A target may be
// kNoNode, which is a node without links.
Eigen::MatrixXf PairFeatures(const Neighborhood& neighborhood, std::span<const NodeId> targets);

}  // namespace linkrec

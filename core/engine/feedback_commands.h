// How commands change a graph's Feedback.

#pragma once

#include <string>
#include <vector>

#include "core/engine/draft.h"

namespace linkrec {

// Each of these applies one kind of command, or fails before it has changed anything.
absl::StatusOr<EditCounts> RecordShown(Draft& draft, const internal::Command& command);
absl::StatusOr<EditCounts> SetListPolicy(Draft& draft, const internal::Command& command);
absl::StatusOr<EditCounts> SetLearnedDiscount(Draft& draft, const internal::Command& command);
absl::StatusOr<EditCounts> StartExperiment(Draft& draft, const internal::Command& command);
absl::StatusOr<EditCounts> StopExperiment(Draft& draft, const internal::Command& command);

// The rest are parts of other commands.

// Returns the links that the batch would add between a user and an account that they were shown.
std::vector<NodePair> SuggestedLinksOf(const CatalogEntry& entry, const Batch& batch);
// Credits the dismissals among edits that have been applied.
void CreditDismissals(Draft& draft, CatalogEntry& entry, const std::vector<RuleEdit>& edits,
                      Time now);
// This comes before the nodes are deleted.
void ForgetImpressions(Draft& draft, CatalogEntry& entry, const std::vector<std::string>& names);
// Gives the command's graph the command's key for tokens, if it has none.
void AdoptListKey(Draft& draft, const internal::Command& command);

}  // namespace linkrec

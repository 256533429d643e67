// The records that hold a graph's Feedback. Their keys follow the graph's prefix. Numbers in keys
// are big-endian, those in values are varints, and a Put in core/graph codes each named type.
//
//   'd' day:4
//       The DayOutcomes of that day since 1970.
//   'e' serial:4
//       An Experiment.
//   'f'
//       The key of the lists' tokens as a string, the ListPolicy, and any LearnedDiscount.
//   'x' user:4
//       The user's History, without its lists: `dropped`, `experiment` and `experiment_follows`.
//   'x' user:4 list:8
//       One of those lists: when it was shown, its two rows, its experiment and arm, and then each
//       Impression. So a report writes only what it adds, however long the history is.

#pragma once

#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/graph/feedback.h"
#include "core/storage/paged_records.h"

namespace linkrec::records {

// Visits the records that have changed since `after` was copied from `before`, which may also be
// empty, in an order that only depends on their keys.
void ForEachChangedRecord(const std::string& prefix, const Feedback& before, const Feedback& after,
                          PageVisitor visit);

bool IsFeedbackTag(char tag);

// The records must come in the order of their keys, and `key` is what follows the tag. Returns
// false if the record is malformed. The impressions must be settled after the last one.
bool LoadFeedbackRecord(char tag, ByteReader key, std::string_view value, size_t node_count,
                        Feedback& feedback);

}  // namespace linkrec::records

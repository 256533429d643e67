// The values of the records that hold attributes. Numbers are varints, and strings have their
// length in front.
//
// The definitions are the number of attributes; for each its slot, name, kind, and 1 if it only
// filters + 2 if it is public; and then the policy, as condition.h codes it.
//
// A node's values are a series of entries, each of which starts with a head:
//
//   0             The reasons for which it is hidden, as Graph::hide_reasons has them.
//   1 + 2 * slot  Its texts of that attribute, or the code of its number; see NumberColumn.
//   2 + 2 * slot  The texts of that attribute that it has blocked.
//
// Texts are their count and then the strings, ascending. They are stored with each node that has
// them, so nothing of a node is left once its record is gone.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/graph.h"

namespace linkrec::records {

// Both return an empty string if there is nothing to store. The node may be any number.
std::string EncodeDefinitions(const Attributes& attributes);
std::string EncodeValues(const Graph& graph, NodeId node);

// Both return false if the value is malformed. The definitions come first.
bool DecodeDefinitions(std::string_view value, Attributes& attributes);
bool DecodeValues(NodeId node, std::string_view value, Attributes& attributes,
                  TextSets& hide_reasons);

// Returns, ascending, at least the nodes whose record has changed since `after` was copied from
// `before`, which may also be empty.
std::vector<NodeId> NodesWithEditedValues(const Graph& before, const Graph& after);

}  // namespace linkrec::records

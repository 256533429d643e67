#pragma once

#include <map>

#include "client/cli/command_line.h"

namespace linkrec {

// The kinds of a graph's attributes, by which the words of the command line become values.
class KnownAttributes {
 public:
  using Attributes = google::protobuf::RepeatedPtrField<v1::Attribute>;

  static absl::StatusOr<KnownAttributes> Of(const Session& session);
  // This is for a write that may create the graph. Until then, it has no attributes.
  static absl::StatusOr<KnownAttributes> OfAnyGraph(const Session& session);

  // Fails, with the names that there are, if the graph has no such attribute.
  absl::StatusOr<v1::AttributeKind> KindOf(const std::string& name) const;
  // Also fails if the attribute does not hold text.
  absl::Status CheckHoldsText(const std::string& name) const;

  // Adds the text to the field that fits the attribute's kind. An unknown attribute holds text.
  absl::Status AddValue(const std::string& name, const std::string& text, v1::Values& values) const;

  // Reads words of the form NAME=VALUE. Those with one name give the values of one attribute.
  absl::Status AddAssignments(const std::vector<std::string>& words, Attributes& attributes) const;

  const std::map<std::string, v1::AttributeKind>& kinds() const { return kinds_; }

 private:
  std::string graph_;
  std::map<std::string, v1::AttributeKind> kinds_;
};

// Splits NAME=VALUE at the first equals sign, and checks the name.
absl::StatusOr<std::pair<std::string, std::string>> SplitAssignment(const std::string& word);

}  // namespace linkrec

#pragma once

#include "client/cli/output/output.h"
#include "linkrec/v1/sync_service.pb.h"

namespace linkrec {

// Prints changes of all kinds under one header. Each attribute of a node has its own row.
class ChangeRows {
 public:
  explicit ChangeRows(Format format);

  void Add(const v1::Change& change);

  // Fails if anything could not be written.
  absl::Status Finish() { return rows_.Finish(); }

 private:
  void AddLink(const v1::Mutation& mutation);
  void AddRule(const v1::RuleChange& change);
  void AddAttributes(const v1::NodeAttributes& node);

  RowWriter rows_;
};

}  // namespace linkrec

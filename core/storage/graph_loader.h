#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/graph/graph.h"
#include "core/storage/records.h"

namespace linkrec {

// Rebuilds one graph from its records, which arrive in key order, and checks that they fit
// together.
class GraphLoader {
 public:
  explicit GraphLoader(records::About about);

  const records::About& about() const { return about_; }

  // `key` stands after the record's kind. Both return false if the record is malformed or out of
  // place.
  bool AddNames(ByteReader key, std::string_view value);
  bool AddRun(ByteReader key, std::string_view value);

  // Nothing if names or links are missing.
  std::optional<Graph> Finish() &&;

 private:
  void FinishList();

  records::About about_;
  NameTable names_;
  Graph::Lists lists_;

  // The list being read; nodes_ and times_ hold its latest run.
  NodeId source_ = kNoNode;
  std::vector<NeighborList> runs_;
  std::vector<NodeId> nodes_;
  std::vector<Time> times_;
};

}  // namespace linkrec

#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/graph/graph.h"
#include "core/storage/paged_records.h"
#include "core/storage/records.h"

namespace linkrec {

// Rebuilds one graph from its records, which arrive in key order, and checks that they fit
// together.
class GraphLoader {
 public:
  explicit GraphLoader(records::About about);

  // `key` is what follows the graph's prefix. Returns false if the record is malformed or out of
  // place.
  bool Add(ByteReader key, std::string_view value);

  // Returns the graph, without its public graph, or nothing if names, links or rules are missing.
  std::optional<CatalogEntry> Finish(GraphKey key) &&;

 private:
  // The lists of the links, or of one kind of rules.
  class ListsLoader {
   public:
    bool AddRun(ByteReader key, std::string_view value, size_t node_count);
    NeighborLists Finish(size_t node_count) &&;

   private:
    void FinishList();

    NeighborLists lists_;
    // The list being read; nodes_ and times_ hold its latest run.
    NodeId source_ = kNoNode;
    std::vector<NeighborList> runs_;
    std::vector<NodeId> nodes_;
    std::vector<Time> times_;
  };

  records::About about_;
  records::PagedParts parts_;
  Feedback feedback_;
  std::vector<NodeId> free_numbers_;
  ListsLoader links_;
  std::array<ListsLoader, kPairRules.size()> rules_;
};

}  // namespace linkrec

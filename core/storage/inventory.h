#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "core/graph/catalog.h"
#include "core/storage/records.h"

namespace linkrec {

// What a store should hold, reduced to a few numbers that every write stores with its batch.
// RocksDB's own checksums find damaged bytes, but it silently forgets whole tables or logs when its
// list of files is cut short. Comparing the stored numbers with what was loaded finds that too.
//
// The sums are over the contents, however those are coded, and are part of the store's format.
class Inventory {
 public:
  // Makes the inventory of an empty store.
  Inventory() = default;

  // Takes account of a commit, in time that grows only with what the two catalogs do not share.
  void ChangeGraphs(const Catalog& before, const Catalog& after);
  // An empty index stands for a graph without models.
  void SetModelIndex(GraphKey graph, std::string_view index);
  void ClearModelIndexes() { index_hashes_.clear(); }
  void set_writes(uint64_t writes) { writes_ = writes; }

  uint64_t writes() const { return writes_; }
  records::Checksum checksum() const;

 private:
  Revision revision_ = 0;
  uint64_t writes_ = 0;
  uint64_t graphs_sum_ = 0;
  std::map<GraphKey, uint64_t> index_hashes_;
};

}  // namespace linkrec

// The parts of a catalog that are stored as numbered pages, each of which is one record. The store,
// its checksum, its snapshots and the replicas' digest all take these records from here, so none of
// them changes for a new part of a graph's state. That needs a row in the table in
// paged_records.cc, and a member here that GraphLoader::Finish hands on.
//
// A page's bytes depend on the contents alone, and a page with no contents has no record.
//
//   'g' graph:8, and then 'd', 'e', 'f' or 'x'
//       The graph's Feedback; see feedback_records.h.
//   'g' graph:8 'h' 0:4, 'g' graph:8 'j' page:4, and 'g' graph:8 's' 0:4
//       The graph's Journal and its Sources; see sync_records.h.
//   'g' graph:8 'k' 0:4
//       The key of the graph's hashes of erased ids.
//   'g' graph:8 't' page:4
//       The entries of bucket page / 16 of ErasedIds whose top four bits are page % 16, each as 8
//       big-endian bytes.
//   'g' graph:8 'u' 0:4, and 'g' graph:8 'w' node:4
//       The graph's attributes, and one node's values; see attribute_records.h.
//   'g' graph:8 'v' page:4
//       For up to 64 nodes from page * 64, each one's arrival less its number, as varints. Zeros at
//       the end are left out.
//   'q' slot:4
//       A Receipt: its key as 16 bytes, and then its time, revision and four counts as varints.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "core/graph/catalog.h"

namespace linkrec::records {

inline constexpr char kReceiptPrefix = 'q';

// Gets a record's key, its old value and its new one. An empty value stands for no record.
using PageVisitor = absl::FunctionRef<void(const std::string& key, std::string_view before,
                                           std::string_view after)>;

// Visits the pages that differ between two catalogs, in an order that only depends on their keys.
// It takes time in proportion to what the two do not share, and skips graphs that `after` lacks.
void ForEachChangedPage(const Catalog& before, const Catalog& after, PageVisitor visit);

// Visits all pages of one graph, as if they were new.
void ForEachPage(const CatalogEntry& graph, PageVisitor visit);

// What a graph's pages are loaded into.
struct PagedParts {
  NameTable names;  // This has all its names by the time that a page needs them.
  ErasedIds erased_ids;
  Journal journal;
  Sources sources;
  // These two are not settled.
  Attributes attributes;
  TextSets hide_reasons;
  size_t nodes_with_values = 0;
};

// Both return false if the record is malformed, or of no known kind.
bool LoadPage(char tag, uint32_t page, std::string_view value, PagedParts& parts);
bool LoadReceipt(std::string_view key, std::string_view value, Receipts& receipts);

}  // namespace linkrec::records

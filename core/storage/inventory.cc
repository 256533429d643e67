#include "core/storage/inventory.h"

#include "core/base/bytes.h"
#include "core/storage/paged_records.h"

namespace linkrec {
namespace {

// Folds a number into a hash, with the finaliser of SplitMix64.
uint64_t Mix(uint64_t hash, uint64_t number) {
  uint64_t z = hash + 0x9e3779b97f4a7c15 * (number + 1);
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint64_t Mix(uint64_t hash, std::string_view bytes) {
  ByteReader reader(bytes);
  while (reader.remaining() >= sizeof(uint64_t)) hash = Mix(hash, reader.BigEndian<uint64_t>());
  while (reader.remaining() > 0) hash = Mix(hash, reader.BigEndian<uint8_t>());
  return Mix(hash, bytes.size());
}

// The sum of the hashes of the links in the runs of `list` that `other` does not share.
uint64_t SumOfOwnRuns(uint64_t seed, const NeighborList& list, const NeighborList& other) {
  uint64_t sum = 0;
  const auto add = [&](Run run) {
    for (size_t i = 0; i < run.nodes.size(); ++i) sum += Mix(seed ^ run.TimeAt(i), run.nodes[i]);
  };
  if (other.empty()) {
    list.ForEachRun(add);
  } else {
    list.DiffRuns(other, add, [](NodeId) {});
  }
  return sum;
}

uint64_t ChangeOfLists(std::string_view prefix, const NeighborLists& before,
                       const NeighborLists& after) {
  const uint64_t lists_seed = Mix(0, prefix);
  const NeighborList none;
  uint64_t change = 0;
  after.ForEachUnshared(before, [&](NodeId source) {
    const NeighborList& old = source < before.size() ? before[source] : none;
    if (old.SharesAllWith(after[source])) return;
    const uint64_t seed = Mix(lists_seed, source);
    change += SumOfOwnRuns(seed, after[source], old) - SumOfOwnRuns(seed, old, after[source]);
  });
  return change;
}

// What is added to the sum when a graph goes from `before`, which may be null, to `after`.
uint64_t ChangeOfGraph(const std::string& name, const CatalogEntry* before,
                       const CatalogEntry& after) {
  const GraphKey key = after.key;
  const Graph empty;
  const Graph& old = before == nullptr ? empty : *before->graph;
  const Graph& graph = *after.graph;
  uint64_t change = Mix(key, records::EncodeAbout(name, after));
  if (before != nullptr) change -= Mix(key, records::EncodeAbout(name, *before));
  graph.names().ForEachEditedPage(old.names(), [&](size_t page) {
    const uint64_t seed = Mix(key, page);
    change += Mix(seed, records::EncodeNames(graph.names(), page));
    if (page * NameTable::kPageSize < old.node_count())
      change -= Mix(seed, records::EncodeNames(old.names(), page));
  });
  change += ChangeOfLists(records::LinksPrefix(key), old.out_lists(), graph.out_lists());
  for (const RuleKind kind : kPairRules) {
    change += ChangeOfLists(records::RulesPrefix(key, kind), old.rules(kind).lists(),
                            graph.rules(kind).lists());
  }
  return change;
}

uint64_t HashOfPage(std::string_view key, std::string_view value) {
  return value.empty() ? 0 : Mix(Mix(0, key), value);
}

}  // namespace

void Inventory::ChangeGraphs(const Catalog& before, const Catalog& after) {
  revision_ = after.revision;
  for (const auto& [name, entry] : before.graphs) {
    if (SameGraph(after, name, entry.key) != nullptr) continue;
    graphs_sum_ -= ChangeOfGraph(name, nullptr, entry);
    records::ForEachPage(entry, [&](const std::string& key, auto /*none*/, std::string_view value) {
      graphs_sum_ -= HashOfPage(key, value);
    });
    index_hashes_.erase(entry.key);
  }
  for (const auto& [name, entry] : after.graphs) {
    const CatalogEntry* old = SameGraph(before, name, entry.key);
    if (old == nullptr || old->graph != entry.graph) graphs_sum_ += ChangeOfGraph(name, old, entry);
  }
  records::ForEachChangedPage(
      before, after, [&](const std::string& key, std::string_view old, std::string_view value) {
        graphs_sum_ += HashOfPage(key, value) - HashOfPage(key, old);
      });
}

void Inventory::SetModelIndex(GraphKey graph, std::string_view index) {
  if (index.empty()) {
    index_hashes_.erase(graph);
  } else {
    index_hashes_[graph] = Mix(graph, index);
  }
}

records::Checksum Inventory::checksum() const {
  uint64_t models_sum = 0;
  for (const auto& [graph, hash] : index_hashes_) models_sum += hash;
  return {revision_, writes_, graphs_sum_, models_sum};
}

}  // namespace linkrec

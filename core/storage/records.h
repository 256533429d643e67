// The keys and values in RocksDB. Numbers in keys are big-endian; numbers in values are varints
// unless it says otherwise, and strings have their length in front. The keys that start with 'm'
// are in the column family "models", and the others in the default one.
//
//   'g' graph:8 'a'
//       About a graph: its name; 1 if undirected; the counts of node numbers, links, edits, and
//       edits at the last import; the counts of the first three kinds of pair rules; the count of
//       numbers that were used again; and the counts of the other kinds. Zeros after the third
//       kind's count are left out at the end.
//   'g' graph:8 'n' page:4
//       Up to 64 nodes from page * 64. Each is 4 * (length of its name) + its two lowest flags, +
//       2048 if it has kPrivateFollows, and then the name. A deleted node has no name, and is 1 if
//       its number is free and otherwise 0.
//   'g' graph:8 'o' source:4 first:4
//       One run of the source's out-neighbours, from node `first`.
//   'g' graph:8 'r' kind:1 source:4 first:4
//       The same for a kind of rules, whose time is their end. Kinds count from 1 in kPairRules.
//   'g' graph:8 with another tag, and 'q' slot:4
//       The records that paged_records.h describes.
//   'l'
//       The LogMark, which only a replica has.
//   'm' graph:8 'b' version:8 piece:4
//       A model's bytes, a mebibyte at a time.
//   'm' graph:8 'i'
//       The graph's list of models. core/models/model_codec.h describes this and the bytes.
//   'p' graph:8
//       A PendingErasure, in the order of its fields.
//   'r'
//       The store's revision.
//   's'
//       The store's Checksum. One that is missing, or is for another revision, says nothing.
//
// A run's value is 2 * (number of nodes) + (1 if it has times); then the gap from each node to the
// next; then, with times, for each link 0 if it has none, or else 1 + the zigzag code of its time
// less the previous time in the run (less 0 for the first).
//
// The runs on disk are the runs of NeighborList, so a write replaces only the runs that it changed
// in memory. An undirected link is stored at both ends. Followers are rebuilt on loading.

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/catalog.h"
#include "core/storage/format.h"

namespace linkrec::records {

inline constexpr std::string_view kRevisionKey = "r";
inline constexpr std::string_view kLogKey = "l";
inline constexpr std::string_view kChecksumKey = "s";
inline constexpr char kGraphPrefix = 'g';
inline constexpr char kModelsPrefix = 'm';
inline constexpr char kAbout = 'a';
inline constexpr char kNames = 'n';
inline constexpr char kRun = 'o';
inline constexpr char kRuleRun = 'r';
inline constexpr char kErasurePrefix = 'p';
static_assert(NameTable::kPageSize == 64);

// Every key of the graph starts with this.
std::string GraphPrefix(GraphKey graph);
std::string AboutKey(GraphKey graph);
std::string NamesKey(GraphKey graph, uint32_t page);
std::string LinksPrefix(GraphKey graph);
std::string RulesPrefix(GraphKey graph, RuleKind kind);
// `prefix` is a LinksPrefix or a RulesPrefix.
std::string RunKey(std::string prefix, NodeId source, NodeId first);
std::string ErasureKey(GraphKey graph);

inline constexpr size_t kModelPieceBytes = 1 << 20;

// Every key of the graph's models starts with this.
std::string ModelsPrefix(GraphKey graph);
std::string ModelIndexKey(GraphKey graph);
std::string ModelPieceKey(GraphKey graph, uint64_t version, uint32_t piece);

// Returns the graph of a key that belongs to a graph, its models or its pending erasure.
GraphKey GraphOfKey(std::string_view key);

struct About {
  std::string name;
  bool undirected = false;
  uint64_t nodes = 0;
  uint64_t links = 0;
  uint64_t edits = 0;
  uint64_t edits_at_import = 0;
  std::array<uint64_t, kPairRules.size()> rules{};
  uint64_t reuses = 0;
};

std::string EncodeAbout(const std::string& name, const CatalogEntry& entry);
std::optional<About> DecodeAbout(std::string_view value);

// See Inventory.
struct Checksum {
  bool operator==(const Checksum&) const = default;

  Revision revision = 0;
  uint64_t writes = 0;  // the batches ever written, of which some take no revision
  uint64_t graphs = 0;  // a sum over every name, link, time, rule and page
  uint64_t models = 0;  // a sum over the model indexes
};

std::string EncodeChecksum(const Checksum& checksum);
std::optional<Checksum> DecodeChecksum(std::string_view value);

// Says that a graph's files may still hold nodes that were deleted, or the whole of a deleted
// graph.
struct PendingErasure {
  bool operator==(const PendingErasure&) const = default;

  Revision revision = 0;  // The latest such deletion has this revision.
  Time since = 0;         // The first one was then.
  uint64_t nodes = 0;
};

std::string EncodePendingErasure(const PendingErasure& pending);
PendingErasure DecodePendingErasure(std::string_view value);

std::string EncodeLogMark(const LogMark& mark);
std::optional<LogMark> DecodeLogMark(std::string_view value);

std::string EncodeNames(const NameTable& names, uint32_t page);
// Appends the names to `names`, and the numbers that are to be freed to `free`. Returns false if
// the value is malformed.
bool DecodeNames(std::string_view value, NameTable& names, std::vector<NodeId>& free);

std::string EncodeRun(Run run);
// Replaces the contents of `nodes` and `times`. Returns false if the value is malformed.
bool DecodeRun(NodeId first, std::string_view value, std::vector<NodeId>& nodes,
               std::vector<Time>& times);

}  // namespace linkrec::records

namespace linkrec {

using PendingErasures = std::map<GraphKey, records::PendingErasure>;

}  // namespace linkrec

// The keys and values in RocksDB, format version 1. Numbers in keys are big-endian; numbers in
// values are varints, and strings have their length in front.
//
//   'r'                               the store's revision
//   'g' graph:8 'a'                   about a graph: name, 1 if undirected, nodes, links, edits
//   'g' graph:8 'n' page:4            the names of nodes page * 64 and up, at most 64 strings
//   'g' graph:8 'o' source:4 first:4  one run of the source's out-neighbours, from node `first`
//   'm' graph:8 'b' version:8 piece:4 a model's bytes, a mebibyte at a time
//   'm' graph:8 'i'                   the index of the graph's models
//
// A run's value is 2 * (number of nodes) + (1 if it has times); then the gap from each node to the
// next; then, with times, for each link 0 if it has none, or else 1 + the zigzag code of its time
// less the previous time in the run (less 0 for the first).
//
// The runs on disk are the runs of NeighborList, so a write replaces only the runs that it changed
// in memory. An undirected link is stored at both ends. Followers are rebuilt on loading.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/catalog.h"

namespace linkrec::records {

inline constexpr int kFormatVersion = 1;

inline constexpr std::string_view kRevisionKey = "r";
inline constexpr char kGraphPrefix = 'g';
inline constexpr char kAbout = 'a';
inline constexpr char kNames = 'n';
inline constexpr char kRun = 'o';
inline constexpr size_t kNamesPerPage = 64;

// Every key of the graph starts with this.
std::string GraphPrefix(GraphKey graph);
std::string AboutKey(GraphKey graph);
std::string NamesKey(GraphKey graph, uint32_t page);
std::string RunKey(GraphKey graph, NodeId source, NodeId first);

inline constexpr size_t kModelPieceBytes = 1 << 20;

// Every key of the graph's models starts with this.
std::string ModelsPrefix(GraphKey graph);
std::string ModelIndexKey(GraphKey graph);
std::string ModelPieceKey(GraphKey graph, uint64_t version, uint32_t piece);

struct About {
  std::string name;
  bool undirected = false;
  uint64_t nodes = 0;
  uint64_t links = 0;
  uint64_t edits = 0;
};

std::string EncodeAbout(const About& about);
std::optional<About> DecodeAbout(std::string_view value);

std::string EncodeNames(const Graph& graph, uint32_t page);
// Appends the names to `names`. False if the value is malformed.
bool DecodeNames(std::string_view value, NameTable& names);

std::string EncodeRun(Run run);
// Replaces the contents of `nodes` and `times`. False if the value is malformed.
bool DecodeRun(NodeId first, std::string_view value, std::vector<NodeId>& nodes,
               std::vector<Time>& times);

}  // namespace linkrec::records

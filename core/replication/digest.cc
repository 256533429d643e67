#include "core/replication/digest.h"

#include "absl/strings/escaping.h"
#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/engine/sha256.h"
#include "core/storage/paged_records.h"

namespace linkrec {
namespace {

void PutList(std::string& bytes, const NeighborList& list) {
  PutVarint(bytes, list.size());
  list.ForEachRun([&](Run run) {
    for (size_t i = 0; i < run.nodes.size(); ++i) {
      PutVarint(bytes, run.nodes[i]);
      PutVarint(bytes, run.TimeAt(i) ^ kNoTime);
    }
  });
}

}  // namespace

absl::StatusOr<std::string> DigestOf(const Contents& contents, const Progress& progress) {
  Sha256 hash;
  std::string bytes;
  PutVarint(bytes, contents.catalog->revision);
  for (const auto& [name, entry] : contents.catalog->graphs) {
    const Graph& graph = *entry.graph;
    PutString(bytes, name);
    PutString(bytes, contents.models.at(entry.key).SerializeAsString());
    for (const uint64_t number : {entry.key, uint64_t{graph.undirected()}, graph.node_count()})
      PutVarint(bytes, number);
    // What format 1 lacked is left out while it is unused, so that such a store keeps its digest.
    if (graph.names().reuse_count() > 0) PutVarint(bytes, graph.names().reuse_count());
    const auto is_used = [&](RuleKind kind) { return graph.rules(kind).size() > 0; };
    const bool has_later_kinds =
        std::ranges::any_of(std::span(kPairRules).subspan(kPairRulesOfFormat1), is_used);
    const auto kinds =
        std::span(kPairRules).first(has_later_kinds ? kPairRules.size() : kPairRulesOfFormat1);
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      PutString(bytes, graph.Name(node));
      PutVarint(bytes, graph.names().Flags(node));
      PutList(bytes, graph.Out(node));
      for (const RuleKind kind : kinds) PutList(bytes, graph.rules(kind).From(node));
      if (bytes.size() < 1 << 20) continue;
      LINKREC_RETURN_IF_ERROR(progress.Report(1.0 * node / graph.node_count()));
      hash.Add(std::exchange(bytes, ""));
    }
  }
  hash.Add(bytes);
  records::ForEachChangedPage({}, *contents.catalog,
                              [&](const std::string& key, auto /*none*/, std::string_view value) {
                                bytes = key;
                                PutString(bytes, value);
                                hash.Add(bytes);
                              });
  return absl::BytesToHexString(hash.Finish());
}

}  // namespace linkrec

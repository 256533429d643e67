#include "core/storage/records.h"

#include <algorithm>
#include <ctime>

#include "core/base/bytes.h"
#include "core/base/limits.h"

namespace linkrec::records {
namespace {

// Stands in a page of names for a number that is free.
constexpr uint64_t kFreeNumber = 1;
// Stands there for the flag kPrivateFollows, above the longest name.
constexpr uint64_t kPrivateMark = 2048;
static_assert(4 * kMaxIdBytes + 3 < kPrivateMark);

uint64_t Zigzag(int64_t value) { return static_cast<uint64_t>(value) << 1 ^ value >> 63; }
uint64_t Unzigzag(uint64_t code) { return code >> 1 ^ -(code & 1); }

}  // namespace

std::string GraphPrefix(GraphKey graph) {
  std::string key(1, kGraphPrefix);
  PutBigEndian(key, graph);
  return key;
}

std::string AboutKey(GraphKey graph) { return GraphPrefix(graph) + kAbout; }

std::string NamesKey(GraphKey graph, uint32_t page) {
  std::string key = GraphPrefix(graph) + kNames;
  PutBigEndian(key, page);
  return key;
}

std::string LinksPrefix(GraphKey graph) { return GraphPrefix(graph) + kRun; }

std::string RulesPrefix(GraphKey graph, RuleKind kind) {
  return GraphPrefix(graph) + kRuleRun + static_cast<char>(IndexOf(kind) + 1);
}

std::string RunKey(std::string prefix, NodeId source, NodeId first) {
  PutBigEndian(prefix, source);
  PutBigEndian(prefix, first);
  return prefix;
}

std::string ErasureKey(GraphKey graph) {
  std::string key(1, kErasurePrefix);
  PutBigEndian(key, graph);
  return key;
}

std::string ModelsPrefix(GraphKey graph) {
  std::string key(1, kModelsPrefix);
  PutBigEndian(key, graph);
  return key;
}

std::string ModelIndexKey(GraphKey graph) { return ModelsPrefix(graph) + 'i'; }

std::string ModelPieceKey(GraphKey graph, uint64_t version, uint32_t piece) {
  std::string key = ModelsPrefix(graph) + 'b';
  PutBigEndian(key, version);
  PutBigEndian(key, piece);
  return key;
}

GraphKey GraphOfKey(std::string_view key) {
  return ByteReader(key.substr(1)).BigEndian<GraphKey>();
}

std::string EncodeAbout(const std::string& name, const CatalogEntry& entry) {
  const Graph& graph = *entry.graph;
  std::string value;
  PutString(value, name);
  PutVarint(value, graph.undirected() ? 1 : 0);
  PutVarint(value, graph.node_count());
  PutVarint(value, graph.link_count());
  PutVarint(value, graph.edit_count());
  PutVarint(value, entry.edits_at_import);
  std::vector<uint64_t> counts;
  counts.reserve(kPairRules.size() + 1);
  for (const RuleKind kind : kPairRules) counts.push_back(graph.rules(kind).size());
  counts.insert(counts.begin() + kPairRulesOfFormat1, graph.names().reuse_count());
  while (counts.size() > kPairRulesOfFormat1 && counts.back() == 0) counts.pop_back();
  for (const uint64_t count : counts) PutVarint(value, count);
  return value;
}

std::optional<About> DecodeAbout(std::string_view value) {
  ByteReader reader(value);
  About about{std::string(reader.String()),
              reader.Varint() == 1,
              reader.Varint(),
              reader.Varint(),
              reader.Varint(),
              reader.Varint()};
  for (uint64_t& count : std::span(about.rules).first(kPairRulesOfFormat1)) count = reader.Varint();
  if (reader.remaining() > 0) about.reuses = reader.Varint();
  for (uint64_t& count : std::span(about.rules).subspan(kPairRulesOfFormat1))
    count = reader.remaining() > 0 ? reader.Varint() : 0;
  if (!reader.complete() || about.nodes > kMaxNodes) return std::nullopt;
  return about;
}

std::string EncodeChecksum(const Checksum& checksum) {
  std::string value;
  for (const uint64_t number :
       {checksum.revision, checksum.writes, checksum.graphs, checksum.models})
    PutVarint(value, number);
  return value;
}

std::optional<Checksum> DecodeChecksum(std::string_view value) {
  ByteReader reader(value);
  const Checksum checksum{reader.Varint(), reader.Varint(), reader.Varint(), reader.Varint()};
  return reader.complete() ? std::optional(checksum) : std::nullopt;
}

std::string EncodePendingErasure(const PendingErasure& pending) {
  std::string value;
  PutVarint(value, pending.revision);
  PutVarint(value, pending.since);
  PutVarint(value, pending.nodes);
  return value;
}

PendingErasure DecodePendingErasure(std::string_view value) {
  ByteReader reader(value);
  const Revision revision = reader.Varint();
  // In format 1 the value ends here, and only outlasted the deletion if the server was killed.
  if (reader.complete()) return {revision, std::time(nullptr)};
  return {revision, static_cast<Time>(reader.Varint()), reader.Varint()};
}

std::string EncodeLogMark(const LogMark& mark) {
  std::string value;
  PutString(value, mark.identity);
  PutVarint(value, mark.position);
  PutVarint(value, mark.fingerprint);
  PutVarint(value, mark.time);
  PutVarint(value, mark.format);
  return value;
}

std::optional<LogMark> DecodeLogMark(std::string_view value) {
  ByteReader reader(value);
  LogMark mark{std::string(reader.String()), reader.Varint(), reader.Varint(),
               static_cast<Time>(reader.Varint())};
  // In format 1 the value ends before this.
  if (reader.remaining() > 0) mark.format = reader.Varint();
  return reader.complete() ? std::optional(mark) : std::nullopt;
}

std::string EncodeNames(const NameTable& names, uint32_t page) {
  std::string value;
  const size_t end = std::min((page + 1) * NameTable::kPageSize, names.size());
  for (size_t node = page * NameTable::kPageSize; node < end; ++node) {
    const uint8_t flags = names.Flags(node);
    const uint64_t mark = (flags & NameTable::kPrivateFollows) != 0 ? kPrivateMark : 0;
    PutVarint(value, flags == NameTable::kFree ? kFreeNumber
                                               : 4 * names.Name(node).size() + flags % 4 + mark);
    value += names.Name(node);
  }
  return value;
}

bool DecodeNames(std::string_view value, NameTable& names, std::vector<NodeId>& free) {
  for (ByteReader reader(value); !reader.complete();) {
    const uint64_t head = reader.Varint();
    const std::string_view name = reader.Take((head & ~kPrivateMark) / 4);
    const uint8_t flags = head % 4 + ((head & kPrivateMark) != 0 ? NameTable::kPrivateFollows : 0);
    const size_t next = names.size();
    if (!reader.ok() || name.size() > kMaxIdBytes) return false;
    if ((name.empty() ? names.AddNameless() : names.Intern(name, flags)) != next) return false;
    if (head == kFreeNumber) free.push_back(next);
  }
  return true;
}

std::string EncodeRun(Run run) {
  std::string value;
  PutVarint(value, 2 * run.nodes.size() + (run.times.empty() ? 0 : 1));
  for (size_t i = 1; i < run.nodes.size(); ++i) PutVarint(value, run.nodes[i] - run.nodes[i - 1]);
  Time previous = 0;
  for (const Time time : run.times) {
    PutVarint(value, time == kNoTime ? 0 : 1 + Zigzag(time - std::exchange(previous, time)));
  }
  return value;
}

bool DecodeRun(NodeId first, std::string_view value, std::vector<NodeId>& nodes,
               std::vector<Time>& times) {
  ByteReader reader(value);
  const uint64_t head = reader.Varint();
  const uint64_t count = head / 2;
  if (count == 0 || count > NeighborList::kMaxRun) return false;
  nodes.assign(count, first);
  for (size_t i = 1; i < count; ++i) {
    nodes[i] = nodes[i - 1] + reader.Varint();
    if (nodes[i] <= nodes[i - 1]) return false;
  }
  times.assign(head % 2 == 1 ? count : 0, kNoTime);
  uint64_t previous = 0;
  for (Time& time : times) {
    if (const uint64_t code = reader.Varint(); code != 0) time = previous += Unzigzag(code - 1);
  }
  return reader.complete();
}

}  // namespace linkrec::records

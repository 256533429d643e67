#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/graph/erased_ids.h"
#include "core/graph/feedback.h"
#include "core/graph/graph.h"
#include "core/graph/journal.h"
#include "core/graph/receipts.h"
#include "core/graph/types.h"

namespace linkrec {

// The revision that created a graph. A graph that is deleted and created again gets a new key.
using GraphKey = uint64_t;

// How far a graph has followed a database or a queue; see v1.Source.
struct SourceMark {
  std::string position;
  Time time = 0;
  uint32_t interval_seconds = 0;
};
using Sources = std::map<std::string, SourceMark>;

struct CatalogEntry {
  GraphKey key = 0;
  std::shared_ptr<const Graph> graph;
  uint64_t edits_at_import = 0;  // the graph's edit count after the last import that added a link
  // What answers and models are drawn from; see Graph::Public. It is derived, and never stored.
  std::shared_ptr<const Graph> public_graph;
  std::shared_ptr<const ErasedIds> erased_ids = std::make_shared<const ErasedIds>();
  std::shared_ptr<const Feedback> feedback = std::make_shared<const Feedback>();
  std::shared_ptr<const Journal> journal = std::make_shared<const Journal>();
  std::shared_ptr<const Sources> sources = std::make_shared<const Sources>();
};

// How far a replica has applied its log.
struct LogMark {
  std::string identity;  // the log's; empty in the store of a single server
  uint64_t position = 0;
  uint64_t fingerprint = 0;  // of the entry there
  Time time = 0;             // when it was applied
  uint64_t format = 1;       // the latest format that an entry up to there has had
};

// All graphs of a store at one revision.
struct Catalog {
  Revision revision = 0;
  std::map<std::string, CatalogEntry, std::less<>> graphs;
  LogMark log;
  Receipts receipts;
};

// Hands out the latest durable catalog. Implementations are thread-safe, and never wait for a
// write.
class CatalogSource {
 public:
  virtual ~CatalogSource() = default;
  virtual std::shared_ptr<const Catalog> Current() const = 0;
};

absl::Status GraphNotFound(std::string_view name);

// Returns the graph of `catalog` that has this name and key, or null.
const CatalogEntry* SameGraph(const Catalog& catalog, const std::string& name, GraphKey key);

// Sets the public graphs of `after`, which is an edited copy of `before`, or new if that is empty.
void DerivePublicGraphs(const Catalog& before, Catalog& after);

}  // namespace linkrec

// Decodes the messages of PostgreSQL's output plugin pgoutput, in version 1 of its protocol. That
// sends whole transactions, in the order of their commits.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/sync/schema.h"
#include "core/base/bytes.h"

namespace linkrec::sync {

// A position in the write-ahead log.
using Lsn = uint64_t;

struct Cell {
  // A large value that an update has left as it was is not sent again.
  enum class State : uint8_t { kUnknown, kNull, kText };

  bool operator==(const Cell&) const = default;

  State state = State::kUnknown;
  std::string text;
};

// A row has a cell for each of its Table's columns.
using Row = std::vector<Cell>;

struct RowChange {
  size_t table_index = 0;
  // The first is empty for an insert, and the second for a delete. The keys of all mappings are
  // known in both.
  Row before;
  Row after;
};

struct Transaction {
  uint32_t id = 0;
  int64_t commit_time = 0;  // in Unix seconds
  Lsn end = 0;
  // These are only the rows of mapped tables.
  std::vector<RowChange> rows;
};

// Says that the stream cannot keep the graph equal, so that it must be compared with a snapshot.
absl::Status NeedsComparison(std::string_view cause);
bool IsNeedOfComparison(const absl::Status& status);

class Decoder {
 public:
  // The schema must outlive the decoder.
  explicit Decoder(const Schema& schema) : schema_(schema) {}

  bool is_in_transaction() const { return open_.has_value(); }

  // Returns the transaction that the message ends, if any. A truncation, a transaction that is too
  // large to hold, and rows that lack a column all fail with NeedsComparison.
  absl::StatusOr<std::optional<Transaction>> Take(std::string_view message);

 private:
  // How the stream sends the rows of a mapped table.
  struct Relation {
    size_t table_index = 0;
    // For each column that is sent, this has its place in the Table, if it is used.
    std::vector<std::optional<size_t>> places;
    std::vector<bool> is_identity;
  };

  absl::Status TakeRelation(ByteReader& reader);
  absl::Status TakeRow(char action, ByteReader& reader);
  absl::Status TakeTruncation(ByteReader& reader) const;
  Row ReadRow(const Relation& relation, bool is_identity_alone, ByteReader& reader);

  const Schema& schema_;
  std::map<uint32_t, Relation> relations_;
  std::optional<Transaction> open_;
  size_t open_bytes_ = 0;
};

}  // namespace linkrec::sync

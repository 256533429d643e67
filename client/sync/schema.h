// The mappings of a config file, bound to the tables that the database has.

#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/sync/config.h"
#include "client/sync/postgres.h"

namespace linkrec::sync {

struct Column {
  bool operator==(const Column&) const = default;

  std::string name;
  int number = 0;
  // This is SQL, and so is the collation, which is empty for a type without one.
  std::string type;
  std::string collation;
  bool is_generated = false;
  bool is_readable = false;
};

struct Table {
  uint32_t oid = 0;
  // The first is SQL, and has the schema in front.
  std::string name;
  std::string bare_name;
  // This is pg_class.relkind.
  char kind = 'r';
  // These are only those that some mapping uses.
  std::vector<Column> columns;
  // This changes when rows may have come or gone without a trace in the stream: when the table or
  // a partition is rewritten, or a partition is attached or detached.
  std::string storage;
};

// What a mapping's value is in SQL.
enum class ValueType { kNone, kNumber, kTime, kText, kTexts, kJson };

struct BoundMapping : Mapping {
  size_t table_index = 0;
  // Both are places in the table's `columns`. The second has those that the SQL names.
  std::vector<size_t> key_columns;
  std::vector<size_t> other_columns;
  // Whether an index makes sure that no two rows have the same key.
  bool is_unique = false;
  bool is_indexed = false;
  ValueType value_type = ValueType::kNone;
};

struct Schema {
  const Table& TableOf(const BoundMapping& mapping) const { return tables[mapping.table_index]; }

  std::vector<Table> tables;
  std::vector<BoundMapping> mappings;
};

// Returns the names and keywords of a piece of SQL, as PostgreSQL folds them.
std::set<std::string> WordsOf(std::string_view sql);

// Reads the catalog. It fails if a table or a key's column is missing, and leaves the types of the
// values to the next function.
absl::StatusOr<Schema> BindSchema(Postgres& database, const Config& config);

// Has PostgreSQL check the mappings' SQL, which needs the right to read the tables.
absl::Status FindValueTypes(Postgres& database, Schema& schema);

// Describes the first table or column that is not what it was, if there is one.
std::optional<std::string> FirstChange(const Schema& before, const Schema& after);

}  // namespace linkrec::sync

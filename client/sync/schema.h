// The mappings of a config file, bound to the tables that the database has.

#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "client/sync/config.h"
#include "client/sync/postgres.h"

namespace linkrec::sync {

struct Column {
  std::string name;
  int number = 0;
  // This is SQL, and so is the collation, which is empty for a type without one.
  std::string type;
  std::string collation;
  bool is_generated = false;
  bool is_readable = false;
  // These are the labels of its enum, which can be renamed without a change of any row.
  std::string labels;
  // SQL finds texts equal that differ in spaces at their end, or in case.
  bool ignores_padding = false;
  bool ignores_case = false;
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
  // Whether each column of the key ignores padding, and whether its ids ignore case.
  std::array<bool, 2> is_padded{};
  bool ignores_case = false;
  ValueType value_type = ValueType::kNone;
};

struct Schema {
  const Table& TableOf(const BoundMapping& mapping) const { return tables[mapping.table_index]; }

  std::vector<Table> tables;
  std::vector<BoundMapping> mappings;
};

// Puts the mapping's name before the message of a failure, unless that may pass by itself.
absl::Status InSection(const Mapping& mapping, const absl::Status& status);

// Whether the SQL may name the column. Comments and texts are searched too, as one column too many
// does no harm.
bool MayName(std::string_view sql, const std::string& column);

// Reads the catalog. It fails if a table or a key's column is missing, and leaves the types of the
// values to the next function.
absl::StatusOr<Schema> BindSchema(Postgres& database, const Config& config);

// Has PostgreSQL check the mappings' SQL, which needs the right to read the tables.
absl::Status FindValueTypes(Postgres& database, Schema& schema);

// Describes the first table or column that is not what it was, if there is one.
std::optional<std::string> FirstChange(const Schema& before, const Schema& after);

}  // namespace linkrec::sync

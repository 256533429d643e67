#include "client/sync/schema.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec::sync {
namespace {

using Part = Mapping::Part;

absl::Status Unfit(const Mapping& mapping, std::string_view cause) {
  return absl::FailedPreconditionError(fmt::format("{}: {}", mapping.section, Printable(cause)));
}

absl::StatusOr<Table> FindTable(Postgres& database, const Mapping& mapping) {
  LINKREC_ASSIGN_OR_RETURN(const Rows rows, database.Query(R"(
      SELECT c.oid, format('%I.%I', n.nspname, c.relname), c.relname, c.relkind,
             concat(pg_relation_filenode(c.oid),
                    (SELECT string_agg(pg_relation_filenode(relid)::text, ' ' ORDER BY relid)
                     FROM pg_partition_tree(c.oid)))
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid = coalesce(to_regclass(quote_ident($1)), to_regclass($1)))",
                                                           {mapping.table}));
  if (rows.size() == 0)
    return Unfit(mapping, fmt::format("the database has no table {}", Quoted(mapping.table)));
  return Table{.oid = static_cast<uint32_t>(rows.Number(0, 0)),
               .name = rows.Text(0, 1),
               .bare_name = rows.Text(0, 2),
               .kind = rows.At(0, 3)[0],
               .storage = rows.Text(0, 4)};
}

absl::StatusOr<std::vector<Column>> ColumnsOf(Postgres& database, const Table& table) {
  LINKREC_ASSIGN_OR_RETURN(const Rows rows, database.Query(R"(
      SELECT attname, attnum, format_type(atttypid, atttypmod),
             nullif(attcollation, 0)::regcollation, attgenerated <> '',
             has_column_privilege(attrelid, attnum, 'SELECT'),
             (SELECT string_agg(enumlabel, ' ' ORDER BY enumsortorder) FROM pg_enum
              WHERE enumtypid IN (t.oid, typelem, typbasetype)),
             typoutput = 'bpcharout'::regproc,
             'citext' IN (typname, (SELECT typname FROM pg_type WHERE oid = t.typbasetype))
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum)",
                                                           {std::to_string(table.oid)}));
  std::vector<Column> columns(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    columns[row] = {rows.Text(row, 0),   static_cast<int>(rows.Number(row, 1)),
                    rows.Text(row, 2),   rows.Text(row, 3),
                    rows.IsTrue(row, 4), rows.IsTrue(row, 5),
                    rows.Text(row, 6),   rows.IsTrue(row, 7),
                    rows.IsTrue(row, 8)};
  }
  return columns;
}

// Returns the item's place in `items`, and appends it if none has its name.
template <typename Item>
size_t PlaceOf(const Item& item, std::vector<Item>& items) {
  const size_t place = std::ranges::find(items, item.name, &Item::name) - items.begin();
  if (place == items.size()) items.push_back(item);
  return place;
}

absl::Status BindColumns(const std::vector<Column>& all, Table& table, BoundMapping& mapping) {
  for (const std::string& name : mapping.key) {
    auto column = std::ranges::find(all, name, &Column::name);
    if (column == all.end()) {
      column = std::ranges::find_if(all, [&](const Column& one) {
        return name == QuotedName(one.name) || absl::AsciiStrToLower(name) == one.name;
      });
    }
    if (column == all.end()) {
      std::vector<std::string> names(all.size());
      std::ranges::transform(all, names.begin(), &Column::name);
      return Unfit(mapping, fmt::format("{} has no column {}; it has {}", table.name, Quoted(name),
                                        fmt::join(names, ", ")));
    }
    mapping.is_padded[mapping.key_columns.size()] = column->ignores_padding;
    mapping.key_columns.push_back(PlaceOf(*column, table.columns));
  }
  mapping.ignores_case = table.columns[mapping.key_columns[0]].ignores_case;
  for (const Column& column : all) {
    if (!MayName(mapping.value + "\n" + mapping.condition, column.name)) continue;
    const size_t place = PlaceOf(column, table.columns);
    if (std::ranges::count(mapping.key_columns, place) == 0) mapping.other_columns.push_back(place);
  }
  return absl::OkStatus();
}

absl::Status FindIndexes(Postgres& database, const Table& table, BoundMapping& mapping) {
  std::vector<int> numbers;
  numbers.reserve(mapping.key_columns.size());
  for (const size_t place : mapping.key_columns) numbers.push_back(table.columns[place].number);
  // A unique index that can be deferred allows two such rows within a transaction.
  LINKREC_ASSIGN_OR_RETURN(
      const Rows rows,
      database.Query(R"(
          SELECT bool_or(indisunique AND indimmediate AND indpred IS NULL
                         AND (indkey::int2[])[0:indnkeyatts - 1] <@ $2::int2[]),
                 bool_or(indkey[0] = ANY ($2::int2[]))
          FROM pg_index WHERE indrelid = $1 AND indisvalid)",
                     {std::to_string(table.oid), fmt::format("{{{}}}", fmt::join(numbers, ","))}));
  mapping.is_unique = rows.IsTrue(0, 0);
  mapping.is_indexed = rows.IsTrue(0, 1);
  return absl::OkStatus();
}

absl::Status Bind(Postgres& database, const Mapping& given, Schema& schema) {
  BoundMapping& mapping = schema.mappings.emplace_back(BoundMapping{given});
  LINKREC_ASSIGN_OR_RETURN(const Table found, FindTable(database, mapping));
  mapping.table_index = PlaceOf(found, schema.tables);
  Table& table = schema.tables[mapping.table_index];
  LINKREC_ASSIGN_OR_RETURN(const std::vector<Column> all, ColumnsOf(database, table));
  LINKREC_RETURN_IF_ERROR(BindColumns(all, table, mapping));
  return FindIndexes(database, table, mapping);
}

absl::StatusOr<ValueType> ValueTypeOf(Postgres& database, const Table& table,
                                      const Mapping& mapping) {
  LINKREC_ASSIGN_OR_RETURN(
      const Rows none,
      database.Query(fmt::format("SELECT ({}\n) FROM {} WHERE ({}\n) LIMIT $1",
                                 mapping.value.empty() ? "NULL" : mapping.value, table.name,
                                 mapping.condition.empty() ? "true" : mapping.condition),
                     {"0"}));
  if (mapping.value.empty()) return ValueType::kNone;
  LINKREC_ASSIGN_OR_RETURN(const Rows type,
                           database.Query("SELECT typcategory, typname FROM pg_type WHERE oid = $1",
                                          {std::to_string(none.TypeOf(0))}));
  if (type.At(0, 0) == "N") return ValueType::kNumber;
  if (type.At(0, 0) == "D") return ValueType::kTime;
  if (mapping.part == Part::kLinks) {
    return absl::FailedPreconditionError(fmt::format(
        "`time` has the type {}, and must be a timestamp, a date or Unix seconds", type.At(0, 1)));
  }
  if (type.At(0, 1) == "json" || type.At(0, 1) == "jsonb") return ValueType::kJson;
  return type.At(0, 0) == "A" ? ValueType::kTexts : ValueType::kText;
}

}  // namespace

absl::Status InSection(const Mapping& mapping, const absl::Status& status) {
  if (status.ok() || absl::IsUnavailable(status)) return status;
  return Unfit(mapping, mapping.label.empty()
                            ? std::string(status.message())
                            : fmt::format("{}: {}", mapping.label, MessageOf(status)));
}

bool MayName(std::string_view sql, const std::string& column) {
  std::string words = " " + absl::AsciiStrToLower(std::string(sql)) + " ";
  std::ranges::replace_if(
      words, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c) && c != '_'; },
      ' ');
  return absl::StrContains(words, " " + column + " ") ||
         sql.find(QuotedName(column)) != std::string_view::npos;
}

absl::StatusOr<Schema> BindSchema(Postgres& database, const Config& config) {
  Schema schema;
  for (const Mapping& mapping : config.mappings)
    LINKREC_RETURN_IF_ERROR(Bind(database, mapping, schema));
  for (const BoundMapping& mapping : schema.mappings) {
    for (const size_t place : std::span(mapping.key_columns).first(mapping.id_count())) {
      if (schema.TableOf(mapping).columns[place].ignores_case != schema.mappings[0].ignores_case)
        return Unfit(
            mapping,
            "some columns of ids are citext and others are not, so one account could become two");
    }
  }
  return schema;
}

absl::Status FindValueTypes(Postgres& database, Schema& schema) {
  for (BoundMapping& mapping : schema.mappings) {
    const absl::StatusOr<ValueType> type = ValueTypeOf(database, schema.TableOf(mapping), mapping);
    LINKREC_RETURN_IF_ERROR(InSection(mapping, type.status()));
    mapping.value_type = *type;
  }
  return absl::OkStatus();
}

std::optional<std::string> FirstChange(const Schema& before, const Schema& after) {
  for (size_t i = 0; i < before.mappings.size(); ++i) {
    const Table& then = before.TableOf(before.mappings[i]);
    const Table& now = after.TableOf(after.mappings[i]);
    if (then.oid != now.oid) return fmt::format("{} has been replaced", then.name);
    for (const Column& old : then.columns) {
      const auto column = std::ranges::find(now.columns, old.name, &Column::name);
      if (column != now.columns.end() && column->number == old.number && column->type == old.type)
        continue;
      const bool is_retyped = column != now.columns.end() && column->type != old.type;
      return fmt::format("the column {} of {} {}", Quoted(old.name), then.name,
                         is_retyped ? fmt::format("was {}, and is now {}", old.type, column->type)
                                    : "has been replaced");
    }
  }
  return std::nullopt;
}

}  // namespace linkrec::sync

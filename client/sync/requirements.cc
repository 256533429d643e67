#include "client/sync/requirements.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec::sync {
namespace {

constexpr int kOldestVersion = 130000;
constexpr char kAlternative[] = "set `compare_every` to compare on a schedule instead";

// With one of these, SQL can change its result while its row stays the same.
constexpr auto kWordsBeyondRow = std::to_array<std::string_view>(
    {"select", "now", "current_date", "current_time", "current_timestamp", "localtime",
     "localtimestamp", "clock_timestamp", "statement_timestamp", "transaction_timestamp",
     "random"});

absl::Status CannotStream(const Mapping& mapping, std::string_view cause) {
  return absl::FailedPreconditionError(
      fmt::format("{}: {}; change that, or {}", mapping.section, Printable(cause), kAlternative));
}

class Inspector {
 public:
  Inspector(Postgres& database, const Config& config, Schema schema)
      : database_(database), config_(config), schema_(std::move(schema)) {}

  absl::StatusOr<Inspection> Run(bool for_stream) && {
    LINKREC_RETURN_IF_ERROR(CheckServer(for_stream));
    for (const Table& table : schema_.tables) {
      state_ += fmt::format("{} {};", table.oid, table.storage);
      for (const Column& column : table.columns) {
        state_ += fmt::format("{} {};", column.number, column.type);
        if (!column.is_readable) Miss(fmt::format("GRANT SELECT ON {} TO {};", table.name, user_));
      }
    }
    // A mistake in the config should be mended before anyone changes the database for it.
    if (std::ranges::none_of(missing_, [](const auto& sql) { return sql.starts_with("GRANT"); }))
      LINKREC_RETURN_IF_ERROR(FindValueTypes(database_, schema_));
    if (for_stream) {
      for (const BoundMapping& mapping : schema_.mappings) {
        state_ += mapping.is_unique ? "unique;" : ";";
        LINKREC_RETURN_IF_ERROR(CheckStreamOf(mapping));
      }
      // This comes last, as publishing a table without a replica identity makes its updates fail.
      LINKREC_RETURN_IF_ERROR(CheckPublication());
    }
    if (missing_.empty()) return Inspection{std::move(schema_), origin_, state_};
    return absl::FailedPreconditionError(fmt::format(
        "the database lacks what the sync needs; have an administrator run the SQL above{}\n{}",
        for_stream ? fmt::format(", or {}", kAlternative) : "", fmt::join(missing_, "\n")));
  }

 private:
  void Miss(const std::string& sql) {
    if (std::ranges::count(missing_, Printable(sql)) == 0) missing_.push_back(Printable(sql));
  }

  absl::Status CheckServer(bool for_stream) {
    // Amazon's service grants replication by a role.
    LINKREC_ASSIGN_OR_RETURN(const Rows rows, database_.Query(R"(
        SELECT quote_ident(rolname), current_setting('wal_level') = 'logical',
               rolsuper OR rolreplication OR to_regrole('rds_replication') IS NOT NULL,
               (SELECT concat(oid, datname) FROM pg_database WHERE datname = current_database())
        FROM pg_roles WHERE rolname = current_user)"));
    user_ = rows.Text(0, 0);
    origin_ = rows.Text(0, 3);
    for (const Mapping& mapping : config_.mappings) {
      origin_ += fmt::format("\n{} {} {} {} {} {}", mapping.section, mapping.label, mapping.table,
                             fmt::join(mapping.key, " "), mapping.value, mapping.condition);
    }
    if (for_stream && !rows.IsTrue(0, 1))
      Miss("ALTER SYSTEM SET wal_level = logical; -- Then restart PostgreSQL.");
    if (for_stream && !rows.IsTrue(0, 2)) Miss(fmt::format("ALTER ROLE {} REPLICATION;", user_));
    return absl::OkStatus();
  }

  absl::Status CheckStreamOf(const BoundMapping& mapping) {
    const Table& table = schema_.TableOf(mapping);
    if (table.kind != 'r' && table.kind != 'p')
      return CannotStream(mapping, table.name + " is no table, so its changes are not streamed");
    for (const Column& column : table.columns) {
      if (!column.is_generated) continue;
      return CannotStream(mapping,
                          fmt::format("the column {} of {} is generated, so it is not streamed",
                                      Quoted(column.name), table.name));
    }
    for (const std::string& word : WordsOf(mapping.value + "\n" + mapping.condition)) {
      if (std::ranges::count(kWordsBeyondRow, word) == 0) continue;
      return CannotStream(
          mapping, fmt::format("with `{}`, its SQL can change while the row stays the same", word));
    }
    if (mapping.part == Mapping::Part::kAccounts && !mapping.is_unique)
      return CannotStream(mapping, fmt::format("no unique index of {} has `id` alone", table.name));
    std::vector<std::string> key;
    key.reserve(mapping.key_columns.size());
    for (const size_t place : mapping.key_columns)
      key.push_back(QuotedName(table.columns[place].name));
    if (!mapping.is_indexed)
      Miss(fmt::format("CREATE INDEX ON {} ({});", table.name, fmt::join(key, ", ")));
    return CheckIdentity(mapping, table);
  }

  // A deleted row arrives with only the columns of its replica identity.
  absl::Status CheckIdentity(const BoundMapping& mapping, const Table& table) {
    // Only a whole old row shows that a deleted account has come back.
    const bool needs_all = mapping.part == Mapping::Part::kAccounts && !mapping.condition.empty();
    LINKREC_ASSIGN_OR_RETURN(
        const Rows rows,
        database_.Query(R"(
            SELECT format('%I.%I', n.nspname, c.relname),
                   c.relreplident = 'f' OR NOT $4 AND ARRAY[$2, $3]::name[] <@ ARRAY(
                     SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid
                     WHERE indrelid = c.oid AND indimmediate
                       AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
                       AND (c.relreplident = 'd' AND indisprimary OR c.relreplident = 'i' AND indisreplident)),
                   c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.oid = $1 OR c.oid IN (SELECT relid FROM pg_partition_tree($1::oid)) ORDER BY c.oid)",
                        {std::to_string(table.oid), table.columns[mapping.key_columns.front()].name,
                         table.columns[mapping.key_columns.back()].name, needs_all ? "t" : "f"}));
    for (int row = 0; row < rows.size(); ++row) {
      if (rows.IsTrue(row, 2))
        return CannotStream(mapping, "other tables inherit from " + table.name);
      if (!rows.IsTrue(row, 1))
        Miss(fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL;", rows.At(row, 0)));
    }
    return absl::OkStatus();
  }

  absl::Status CheckPublication() {
    const std::string& name = config_.publication;
    LINKREC_ASSIGN_OR_RETURN(const Rows rows, database_.Query(R"(
        SELECT concat(oid, ' ', xmin), pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot
        FROM pg_publication WHERE pubname = $1)",
                                                              {name}));
    const bool has_partitions = std::ranges::count(schema_.tables, 'p', &Table::kind) > 0;
    constexpr char kViaRoot[] = "(publish_via_partition_root = true)";
    if (rows.size() == 0) {
      std::vector<std::string> tables(schema_.tables.size());
      std::ranges::transform(schema_.tables, tables.begin(), &Table::name);
      Miss(fmt::format("CREATE PUBLICATION {} FOR TABLE {}{};", QuotedName(name),
                       fmt::join(tables, ", "),
                       has_partitions ? fmt::format(" WITH {}", kViaRoot) : ""));
      return absl::OkStatus();
    }
    state_ += rows.At(0, 0);
    if (!rows.IsTrue(0, 1)) Alter("SET (publish = 'insert, update, delete, truncate')");
    if (has_partitions && !rows.IsTrue(0, 2)) {
      Alter(fmt::format("SET {}", kViaRoot));
      return absl::OkStatus();
    }
    for (const Table& table : schema_.tables) LINKREC_RETURN_IF_ERROR(CheckPublished(table));
    return absl::OkStatus();
  }

  void Alter(const std::string& action) {
    Miss(fmt::format("ALTER PUBLICATION {} {};", QuotedName(config_.publication), action));
  }

  // The view has lists of columns and filters of rows only from PostgreSQL 15 on.
  absl::Status CheckPublished(const Table& table) {
    LINKREC_ASSIGN_OR_RETURN(const Rows rows, database_.Query(R"(
        SELECT published.name, to_jsonb(t) ->> 'rowfilter' IS NULL, to_jsonb(t) ? 'attnames',
               (SELECT r.oid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
                WHERE p.pubname = $1 AND prrelid = $3)
        FROM pg_publication_tables t
        LEFT JOIN jsonb_array_elements_text(to_jsonb(t) -> 'attnames') AS published (name) ON true
        WHERE pubname = $1 AND format('%I.%I', schemaname, tablename) = $2)",
                                                              {config_.publication, table.name,
                                                               std::to_string(table.oid)}));
    if (rows.size() > 0) {
      state_ += fmt::format(" {}", rows.At(0, 3));
      std::set<std::string_view> names;
      for (int row = 0; row < rows.size(); ++row) names.insert(rows.At(row, 0));
      const auto is_sent = [&](const Column& column) { return names.contains(column.name); };
      if (rows.IsTrue(0, 1) && (!rows.IsTrue(0, 2) || std::ranges::all_of(table.columns, is_sent)))
        return absl::OkStatus();
      Alter("DROP TABLE " + table.name);
    }
    Alter("ADD TABLE " + table.name);
    return absl::OkStatus();
  }

  Postgres& database_;
  const Config& config_;
  Schema schema_;
  std::string user_;
  std::string origin_;
  std::string state_;
  std::vector<std::string> missing_;
};

}  // namespace

absl::StatusOr<Inspection> Inspect(Postgres& database, const Config& config, bool for_stream) {
  if (database.version() < kOldestVersion)
    return absl::FailedPreconditionError("the sync needs PostgreSQL 13 or later");
  LINKREC_ASSIGN_OR_RETURN(Schema schema, BindSchema(database, config));
  return Inspector(database, config, std::move(schema)).Run(for_stream);
}

}  // namespace linkrec::sync

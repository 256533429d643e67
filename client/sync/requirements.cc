#include "client/sync/requirements.h"

#include <algorithm>
#include <regex>

#include "absl/strings/match.h"
#include "client/sync/queries.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec::sync {
namespace {

constexpr int kOldestVersion = 130000;
constexpr int kPublishesGenerated = 180000;
constexpr char kAlternative[] = "set `compare_every` to compare on a schedule instead";

// Returns a part of the SQL with which its result can change while its row stays the same, if any.
std::string PartBeyondRow(const std::string& sql) {
  static const std::regex parts(
      R"(\b(select|current_(date|time|timestamp)|localtime(stamp)?)\b|'(now|today|tomorrow|yesterday)'|)"
      R"(\b(now|age|random|(clock|statement|transaction)_timestamp)(?=\s*\())",
      std::regex::icase);
  std::smatch found;
  return std::regex_search(sql, found, parts) ? found.str() : "";
}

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
        state_ += fmt::format("{} {} {};", column.number, column.type, column.labels);
        is_readable_ &= column.is_readable;
        if (!column.is_readable) Miss(fmt::format("GRANT SELECT ON {} TO {};", table.name, user_));
      }
    }
    // A mistake in the config should be mended before anyone changes the database for it.
    if (is_readable_) LINKREC_RETURN_IF_ERROR(FindValueTypes(database_, schema_));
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
    if (const auto part = PartBeyondRow(mapping.value + "\n" + mapping.condition); !part.empty()) {
      return CannotStream(
          mapping, fmt::format("with `{}`, its SQL can change while the row stays the same", part));
    }
    // This fails for SQL that takes the row as a whole.
    const absl::Status tried = database_.Query(QueryOfGivenRows(table, mapping), {"[]"}).status();
    if (absl::IsFailedPrecondition(tried) && is_readable_)
      return CannotStream(mapping,
                          fmt::format("its SQL must name single columns ({})", MessageOf(tried)));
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
                   c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
                   c.relreplident = 'f'
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.oid = $1 OR c.oid IN (SELECT relid FROM pg_partition_tree($1::oid)) ORDER BY c.oid)",
                        {std::to_string(table.oid), table.columns[mapping.key_columns.front()].name,
                         table.columns[mapping.key_columns.back()].name, needs_all ? "t" : "f"}));
    for (int row = 0; row < rows.size(); ++row) {
      if (rows.IsTrue(row, 2))
        return CannotStream(mapping, "other tables inherit from " + table.name);
      if (rows.IsTrue(row, 1) && !rows.IsTrue(row, 3)) continue;
      LINKREC_RETURN_IF_ERROR(CheckWholeRows(mapping, rows.Text(row, 0), rows.IsTrue(row, 3)));
      if (!rows.IsTrue(row, 1))
        Miss(fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL;", rows.At(row, 0)));
    }
    return absl::OkStatus();
  }

  // PostgreSQL refuses the application's updates if a publication leaves out a column of the
  // identity, which from version 18 on includes generated ones.
  absl::Status CheckWholeRows(const Mapping& mapping, const std::string& table, bool is_full) {
    LINKREC_ASSIGN_OR_RETURN(const Rows rows, database_.Query(R"(
        SELECT (SELECT min(pubname::text) FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
                WHERE prrelid = $1::text::regclass AND to_jsonb(r) ->> 'prattrs' IS NOT NULL),
               (SELECT min(pubname::text) FROM pg_publication_tables
                WHERE pubname <> $2 AND format('%I.%I', schemaname, tablename) = $1),
               (SELECT max(attgenerated::text) FROM pg_attribute
                WHERE attrelid = $1::text::regclass AND NOT attisdropped))",
                                                              {table, config_.publication}));
    const std::string_view generated =
        database_.version() >= kPublishesGenerated ? rows.At(0, 2) : "";
    must_publish_generated_ |= !generated.empty();
    const std::string_view narrow = is_full                                       ? ""
                                    : rows.At(0, 0).empty() && !generated.empty() ? rows.At(0, 1)
                                                                                  : rows.At(0, 0);
    if (narrow.empty() && generated != "v") return absl::OkStatus();
    return CannotStream(
        mapping,
        fmt::format("with REPLICA IDENTITY FULL, updates of {} would fail, as {}", table,
                    narrow.empty()
                        ? "it has a virtual column"
                        : fmt::format("the publication {} may leave out columns", narrow)));
  }

  absl::Status CheckPublication() {
    const std::string& name = config_.publication;
    LINKREC_ASSIGN_OR_RETURN(const Rows rows, database_.Query(R"(
        SELECT concat(oid, ' ', xmin), pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot,
               to_jsonb(p) ->> 'pubgencols' = 's'
        FROM pg_publication p WHERE pubname = $1)",
                                                              {name}));
    const bool is_new = rows.size() == 0;
    std::vector<std::string> options;
    if (!is_new && !rows.IsTrue(0, 1))
      options.emplace_back("publish = 'insert, update, delete, truncate'");
    if (std::ranges::count(schema_.tables, 'p', &Table::kind) > 0 && (is_new || !rows.IsTrue(0, 2)))
      options.emplace_back("publish_via_partition_root = true");
    if (must_publish_generated_ && (is_new || !rows.IsTrue(0, 3)))
      options.emplace_back("publish_generated_columns = stored");
    const std::string listed = fmt::format("({})", fmt::join(options, ", "));
    if (is_new) {
      std::vector<std::string> tables(schema_.tables.size());
      std::ranges::transform(schema_.tables, tables.begin(), &Table::name);
      Miss(fmt::format("CREATE PUBLICATION {} FOR TABLE {}{};", QuotedName(name),
                       fmt::join(tables, ", "), options.empty() ? "" : " WITH " + listed));
      return absl::OkStatus();
    }
    state_ += rows.At(0, 0);
    if (!options.empty()) Alter("SET " + listed);
    // Without that option, the publication names the partitions and not their table.
    if (absl::StrContains(listed, "via_partition_root")) return absl::OkStatus();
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
  bool is_readable_ = true;
  bool must_publish_generated_ = false;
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

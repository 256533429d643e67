#include "client/sync/postgres.h"

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec::sync {
namespace {

// Values must be written the same way in a snapshot and in the stream. With row security off, a
// query fails where it would otherwise leave rows out.
constexpr char kSessionSettings[] =
    "SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC; "
    "SET extra_float_digits = 3; SET bytea_output = hex; SET row_security = off; SET jit = off; "
    "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0";

// These are the classes of SQLSTATE for connections, rollbacks, resources, objects that are in use,
// shutdowns, and the system.
constexpr std::array<std::string_view, 7> kPassingFaults = {"08", "40", "53", "55",
                                                            "57", "58", "XX"};

std::string InOneLine(const char* message) {
  return Printable(
      absl::StrJoin(absl::StrSplit(message, absl::ByAnyChar(" \t\n"), absl::SkipEmpty()), " "));
}

absl::Status FaultOf(const PGresult* result, const PGconn* connection) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const bool passes = state == nullptr || PQstatus(connection) != CONNECTION_OK ||
                      std::ranges::count(kPassingFaults, std::string_view(state, 2)) > 0;
  return {passes ? absl::StatusCode::kUnavailable : absl::StatusCode::kFailedPrecondition,
          "PostgreSQL: " + InOneLine(cause != nullptr ? cause : PQerrorMessage(connection))};
}

}  // namespace

std::string QuotedName(std::string_view name) {
  return '"' + absl::StrReplaceAll(std::string(name), {{"\"", "\"\""}}) + '"';
}

absl::Status CheckConnectionString(const std::string& text) {
  const size_t scheme = text.find("://");
  if (scheme == std::string::npos && text.find('=') == std::string::npos) return absl::OkStatus();
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  // libpq takes a password with a slash in it for a port, and would print it as that.
  const size_t at = text.rfind('@');
  bool has_password =
      scheme != std::string::npos && at != std::string::npos && text.find(':', scheme + 1) < at;
  for (const auto* option = options.get(); option != nullptr && option->keyword != nullptr;
       ++option)
    has_password |= option->val != nullptr && option->dispchar[0] == '*';
  if (has_password) {
    return absl::InvalidArgumentError(
        "`database` has a password; put that into ~/.pgpass, the file that PGPASSFILE names, or "
        "PGPASSWORD");
  }
  if (options != nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "`database` is not a connection string such as \"host=db dbname=app user=linkrec\"");
}

Rows::Rows(pg_result* result) : result_(result, PQclear) {}

int Rows::size() const { return PQntuples(result_.get()); }

std::string_view Rows::At(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<size_t>(PQgetlength(result_.get(), row, column))};
}

uint64_t Rows::Number(int row, int column) const {
  const std::string_view text = At(row, column);
  uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

uint32_t Rows::TypeOf(int column) const { return PQftype(result_.get(), column); }

Postgres::Postgres(pg_conn* connection) : connection_(connection, PQfinish) {}

absl::StatusOr<Postgres> Postgres::Connect(const std::string& database, Use use) {
  // The connection string overrides what comes before it. A dead peer is noticed within a minute.
  const auto settings = std::to_array<std::pair<const char*, const char*>>({
      {"fallback_application_name", "linkrec"},
      {"connect_timeout", "10"},
      {"keepalives_idle", "30"},
      {"keepalives_interval", "10"},
      {"keepalives_count", "3"},
      {"dbname", database.c_str()},
      {"client_encoding", "UTF8"},
      {"replication", use == Use::kReplication ? "database" : "false"},
      {nullptr, nullptr},
  });
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key);
    values.push_back(value);
  }
  Postgres postgres(PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1));
  if (PQstatus(postgres.connection_.get()) != CONNECTION_OK) return postgres.Lost();
  PQsetNoticeProcessor(
      postgres.connection_.get(), [](void*, const char*) {}, nullptr);
  LINKREC_RETURN_IF_ERROR(postgres.Run(kSessionSettings));
  if (use == Use::kQueries)
    LINKREC_RETURN_IF_ERROR(postgres.Run("SET default_transaction_read_only = on"));
  return postgres;
}

int Postgres::version() const { return PQserverVersion(connection_.get()); }

absl::Status Postgres::Lost() const { return FaultOf(nullptr, connection_.get()); }

absl::StatusOr<Rows> Postgres::Query(const std::string& sql,
                                     const std::vector<std::string>& parameters) {
  std::vector<const char*> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), &std::string::c_str);
  PGresult* const result = parameters.empty()
                               ? PQexec(connection_.get(), sql.c_str())
                               : PQexecParams(connection_.get(), sql.c_str(), values.size(),
                                              nullptr, values.data(), nullptr, nullptr, 0);
  Rows rows(result);
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK || status == PGRES_COPY_BOTH)
    return rows;
  return FaultOf(result, connection_.get());
}

absl::StatusOr<std::string> Postgres::Receive(std::chrono::milliseconds patience) {
  PGconn* const connection = connection_.get();
  char* bytes = nullptr;
  int size = PQgetCopyData(connection, &bytes, /*async=*/1);
  if (size == 0) {
    pollfd readable{.fd = PQsocket(connection), .events = POLLIN};
    poll(&readable, 1, std::max<int>(patience.count(), 0));
    if (PQconsumeInput(connection) == 0) return Lost();
    size = PQgetCopyData(connection, &bytes, /*async=*/1);
  }
  const std::unique_ptr<char, void (*)(void*)> owner(bytes, PQfreemem);
  if (size > 0) return std::string(bytes, size);
  if (size == 0) return "";
  const std::unique_ptr<PGresult, void (*)(PGresult*)> end(PQgetResult(connection), PQclear);
  if (PQresultStatus(end.get()) != PGRES_FATAL_ERROR)
    return absl::UnavailableError("PostgreSQL has ended the stream");
  return FaultOf(end.get(), connection);
}

absl::Status Postgres::Send(std::string_view message) {
  const bool is_sent = PQputCopyData(connection_.get(), message.data(), message.size()) == 1 &&
                       PQflush(connection_.get()) == 0;
  return is_sent ? absl::OkStatus() : Lost();
}

}  // namespace linkrec::sync

// A thin layer over libpq. A failure that may pass by itself is UNAVAILABLE.

#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

struct pg_conn;
struct pg_result;

namespace linkrec::sync {

// Returns the name in double quotes, as SQL needs it.
std::string QuotedName(std::string_view name);

// Fails if the connection string is malformed or has a password, without repeating any of it.
absl::Status CheckConnectionString(const std::string& text);

// The rows of a result, as text.
class Rows {
 public:
  explicit Rows(pg_result* result);

  int size() const;
  // Returns an empty string for NULL.
  std::string_view At(int row, int column) const;
  std::string Text(int row, int column) const { return std::string(At(row, column)); }
  bool IsTrue(int row, int column) const { return At(row, column) == "t"; }
  // Returns 0 for NULL.
  uint64_t Number(int row, int column) const;
  uint32_t TypeOf(int column) const;

 private:
  std::shared_ptr<pg_result> result_;
};

// One connection, for one thread.
class Postgres {
 public:
  enum class Use { kQueries, kReplication };

  // What the connection string leaves out comes from libpq's variables and files. A connection for
  // queries cannot write.
  static absl::StatusOr<Postgres> Connect(const std::string& database, Use use = Use::kQueries);

  // As in 150018 for 15.18.
  int version() const;

  // A replication connection takes no parameters.
  absl::StatusOr<Rows> Query(const std::string& sql,
                             const std::vector<std::string>& parameters = {});
  absl::Status Run(const std::string& sql) { return Query(sql).status(); }

  // These two are for the time after START_REPLICATION. The first returns an empty string if no
  // message has come within that time.
  absl::StatusOr<std::string> Receive(std::chrono::milliseconds patience);
  absl::Status Send(std::string_view message);

 private:
  explicit Postgres(pg_conn* connection);
  absl::Status Lost() const;

  std::shared_ptr<pg_conn> connection_;
};

}  // namespace linkrec::sync

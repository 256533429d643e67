#pragma once

#include <optional>
#include <string>

#include "tests/support/process.h"

namespace linkrec {

// A real PostgreSQL with a cluster of its own. It listens on a free port of loopback, where it asks
// for a password, and on a socket in a private folder. It syncs each commit, as by default. All of
// this throws if it fails.
class ScratchPostgres {
 public:
  // The flags are the server's, such as "--wal_level=logical".
  explicit ScratchPostgres(Words flags);
  ~ScratchPostgres();

  // It keeps trying while the processes of a killed server are still ending.
  void Start();
  void Stop(int signal);

  int port() const { return port_; }
  // Returns the superuser's connection string.
  std::string Superuser() const;
  // Returns the words that run psql or pgbench as the superuser.
  Words Command(const std::string& program, const Words& arguments) const;
  // Returns the rows, with tabs between their columns.
  std::string Sql(const std::string& sql) const;

 private:
  const Words flags_;
  const int port_ = FreePort();
  TempFolder folder_;
  std::optional<Process> server_;
};

}  // namespace linkrec

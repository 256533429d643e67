#pragma once

#include <optional>
#include <string>

#include "gmock/gmock.h"
#include "tests/support/scratch_postgres.h"

namespace linkrec {

// Returns a file of deploy/sync, without the line that names a database.
std::string Example(const std::string& name);

// Returns the lines in order.
Words Sorted(const std::string& lines);

// The real linkrecd, PostgreSQL and `linkrec sync`. The sync connects over loopback, as a user of
// its own that has a password and at first no rights.
class SyncFixture : public testing::Test {
 protected:
  static constexpr char kPassword[] = "unprintable-0451";

  explicit SyncFixture(const Words& postgres_flags = {"--wal_level=logical"});

  void StartServer();
  void Configure(const std::string& config);
  // Starts the sync, and runs the SQL that it asks for. It then follows.
  void Follow();
  // Returns once it follows the stream.
  void StartSync();
  // Waits until the stream has brought all commits so far, and checks that nothing differs.
  void CatchUp();
  // Waits until the sync has ended with a failure, and returns its log.
  std::string AwaitFailure();

  // Each runs a command to its end. The second must succeed, and loses its header.
  Outcome Sync(const Words& flags);
  std::string Tsv(Words words) const;

  // These are sorted. A link is "source target", and a rule has the fields that are not empty.
  Words Links() const;
  Words Rules(const std::string& kind) const;
  Words Attributes() const;
  // Counts how often the running sync has compared all tables.
  size_t Comparisons() const;

  Words SyncCommand(const Words& flags = {}) const;

  ScratchPostgres postgres_;
  TempFolder folder_;
  const std::string address_ = "127.0.0.1:" + std::to_string(FreePort());
  std::optional<Process> server_;
  std::optional<Process> sync_;
};

}  // namespace linkrec

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace linkrec {

// A scratch cluster, which only its owner can reach: through a socket in a private folder. It syncs
// each commit, as by default. Throws if anything fails.
class PostgresPeer {
 public:
  PostgresPeer();
  ~PostgresPeer();

  // COPY of a tsv file of distinct whole-number links, and an index in each direction. Returns the
  // seconds that those took, and then clusters and analyses the table.
  double Import(const std::string& file) const;

  // The ten highest counts of common neighbours among those whom the user does not follow.
  std::vector<double> Counts(uint64_t user) const;

  // Both under pgbench, in calls a second, for random nodes below `users`.
  double QueryRate(uint64_t users, int clients, double seconds) const;
  double InsertRate(uint64_t users, int clients, double seconds) const;

 private:
  // As the cluster's owner, which must not be root.
  Words Command(const std::string& program, const Words& arguments) const;
  std::string Sql(const std::string& sql) const;
  double Rate(const std::string& script, int clients, double seconds) const;

  TempFolder folder_;
  std::string programs_;
  std::optional<Process> server_;
};

}  // namespace linkrec

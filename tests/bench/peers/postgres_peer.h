#pragma once

#include <string>
#include <vector>

#include "tests/support/scratch_postgres.h"

namespace linkrec {

// The SQL that linkrec replaces, on a scratch cluster. Throws if anything fails.
class PostgresPeer {
 public:
  PostgresPeer();

  // COPY of a tsv file of distinct whole-number links, and an index in each direction. Returns the
  // seconds that those took, and then clusters and analyses the table.
  double Import(const std::string& file) const;

  // The ten highest counts of common neighbours among those whom the user does not follow.
  std::vector<double> Counts(uint64_t user) const;

  // Both under pgbench, in calls a second, for random nodes below `users`.
  double QueryRate(uint64_t users, int clients, double seconds) const;
  double InsertRate(uint64_t users, int clients, double seconds) const;

 private:
  double Rate(const std::string& script, int clients, double seconds) const;

  ScratchPostgres server_;
};

}  // namespace linkrec

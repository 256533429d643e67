#include "tests/bench/peers/postgres_peer.h"

#include <cmath>
#include <sstream>

#include "core/base/parallel.h"
#include "tests/bench/bench_support.h"

namespace linkrec {
namespace {

std::string FriendsOfFriends(const std::string& user) {
  return fmt::format(
      "SELECT count(*), b.target FROM links a JOIN links b ON b.source = a.target "
      "WHERE a.source = {0} AND b.target <> {0} "
      "AND b.target NOT IN (SELECT target FROM links WHERE source = {0}) "
      "GROUP BY b.target ORDER BY 1 DESC LIMIT 10;",
      user);
}

}  // namespace

PostgresPeer::PostgresPeer()
    : server_({"--shared_buffers=2GB", "--maintenance_work_mem=1GB", "--work_mem=64MB",
               "--max_wal_size=8GB", "--random_page_cost=1.1"}) {}

double PostgresPeer::Import(const std::string& file) const {
  const double seconds = Seconds([&] {
    server_.Sql(
        fmt::format("CREATE TABLE links (source integer NOT NULL, target integer NOT NULL);\n"
                    "\\copy links FROM '{}'\n"
                    "CREATE UNIQUE INDEX forwards ON links (source, target);\n"
                    "CREATE INDEX backwards ON links (target, source);\n",
                    file));
  });
  server_.Sql("CLUSTER links USING forwards; VACUUM ANALYZE links; CHECKPOINT;");
  return seconds;
}

std::vector<double> PostgresPeer::Counts(uint64_t user) const {
  std::istringstream rows(server_.Sql(FriendsOfFriends(std::to_string(user))));
  std::vector<double> counts;
  for (std::string row; std::getline(rows, row);) counts.push_back(std::stod(row));
  return counts;
}

double PostgresPeer::Rate(const std::string& script, int clients, double seconds) const {
  const std::string report = OutputOf(
      server_.Command("pgbench", {"-n", "-M", "prepared", "-f", "-", "-c", std::to_string(clients),
                                  "-j", std::to_string(CoreCount()), "-T",
                                  std::to_string(static_cast<int>(std::ceil(seconds)))}),
      script);
  return std::stod(report.substr(report.find("tps = ") + 6));
}

double PostgresPeer::QueryRate(uint64_t users, int clients, double seconds) const {
  return Rate(fmt::format("\\set u random(0, {})\n{}\n", users - 1, FriendsOfFriends(":u")),
              clients, seconds);
}

double PostgresPeer::InsertRate(uint64_t users, int clients, double seconds) const {
  return Rate(fmt::format("\\set a random(0, {0})\n\\set b random(0, {0})\n"
                          "INSERT INTO links VALUES (:a, :b) ON CONFLICT DO NOTHING;\n",
                          users - 1),
              clients, seconds);
}

}  // namespace linkrec

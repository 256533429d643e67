// The configurations of NATS in deploy/.

#include <regex>

#include "gmock/gmock.h"
#include "tests/support/cluster.h"

namespace linkrec {
namespace {

std::string Shipped(const std::string& path) { return ReadFile(LINKREC_SOURCE "/deploy/" + path); }

// The pattern's one group, or 0 if the text does not have it.
int NumberIn(const std::string& text, const std::string& pattern) {
  std::smatch found;
  return std::regex_search(text, found, std::regex(pattern)) ? std::stoi(found[1]) : 0;
}

constexpr char kLimit[] = R"(\n +max_file_store: (\d+)GB\n)";

TEST(ShippedNatsConfig, HasALimitAndIsAcceptedByNats) {
  for (const char* path : {"compose/nats.conf", "kubernetes/replicas/nats.conf"}) {
    std::string config = Shipped(path);
    EXPECT_GT(NumberIn(config, kLimit), 0) << path;
    if (NatsIsOld()) config = std::regex_replace(config, std::regex("sync_interval: always"), "");
    const TempFolder folder;
    // With -t, NATS only reads the file.
    const Outcome outcome =
        Process({"env", "NATS_NAME=nats-0", "NATS_PASSWORD=secret",
                 "NATS_ROUTE_0='nats://127.0.0.1:1'", "NATS_ROUTE_1='nats://127.0.0.1:2'",
                 "NATS_ROUTE_2='nats://127.0.0.1:3'", NatsProgram(), "-t", "-c",
                 folder.Write("nats.conf", config)})
            .Wait();
    EXPECT_EQ(outcome.status, 0) << path << ": " << outcome.err;
  }
}

// To NATS, a GB is what a Gi is to Kubernetes.
TEST(ShippedNatsConfig, LeavesAQuarterOfItsVolumeFree) {
  EXPECT_LE(4 * NumberIn(Shipped("kubernetes/replicas/nats.conf"), kLimit),
            3 * NumberIn(Shipped("kubernetes/replicas/nats.yaml"), R"(storage: (\d+)Gi)"));
}

}  // namespace
}  // namespace linkrec

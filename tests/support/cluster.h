#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace linkrec {

// Real nats-server processes, and replicas that follow them, all on loopback. Each keeps its port
// and its folder through restarts. Throws if one does not start.
class Cluster {
 public:
  // `nats_config` is added to each server's.
  explicit Cluster(int nats_servers, const std::string& nats_config = "");

  void StartNats(int index);
  void KillNats(int index) { nats_.at(index).process.reset(); }
  std::string NatsData(int index) const {
    return folder_.path() / ("nats-" + std::to_string(index));
  }
  std::string NatsUrls(const std::string& prefix = "nats://127.0.0.1") const;

  // The answer, in JSON, to a request to JetStream's API. Tries until there is one.
  std::string AskNats(const std::string& subject, const std::string& request = "") const;
  // The index of the log's leader.
  int Leader() const;

  // With `flags`, which by default only name the log. Returns once it listens.
  void StartReplica(int index, const std::optional<Words>& flags = std::nullopt);
  void KillReplica(int index) { replicas_.at(index).process.reset(); }
  Process& Replica(int index) { return *replicas_.at(index).process; }
  // Empty unless it runs.
  std::string LogOf(int index) const;
  std::string Data(int index) const {
    return folder_.path() / ("replica-" + std::to_string(index));
  }
  // With commas.
  std::string Addresses(const std::vector<int>& indexes) const;

  Words usual_flags = {"--no-auto-train"};

 private:
  struct Member {
    int port = 0;
    std::optional<Process> process;
  };

  TempFolder folder_;
  std::map<int, Member> nats_;
  std::map<int, Member> replicas_;
};

}  // namespace linkrec

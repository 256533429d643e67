#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace linkrec {

// The nats-server that LINKREC_NATS_SERVER names, or else the one that the build has unpacked.
std::string NatsProgram();
// Whether that is of version 2.9, which refuses the settings that came later.
bool NatsIsOld();

// Real nats-server processes, and replicas that share their log, all on loopback. Each keeps its
// port and its folder through restarts. Throws if one does not start.
class Cluster {
 public:
  // `nats_config` is added to each server's.
  explicit Cluster(int nats_servers, const std::string& nats_config = "");

  void StartNats(int index);
  // Kills all NATS servers and starts them again, from then on with these settings for JetStream.
  void RestartNats(std::string jetstream_config = "");
  // The files of all NATS servers that hold the text.
  std::vector<std::string> NatsFilesWith(const std::string& text) const;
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

  // For each server or replica that has ended by itself: which, how, and its log. Empty if none
  // has.
  std::string Deaths() const;
  // The logs of all that run.
  std::string Logs() const;

  Words usual_flags = {"--no-auto-train"};

 private:
  struct Member {
    int port = 0;
    std::string config;  // of a NATS server, but for JetStream
    std::optional<Process> process;
  };

  TempFolder folder_;
  std::string jetstream_config_;
  std::map<int, Member> nats_;
  std::map<int, Member> replicas_;
};

}  // namespace linkrec

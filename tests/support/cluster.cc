#include "tests/support/cluster.h"

#include <unistd.h>

#include <cstdlib>
#include <set>
#include <thread>

#include "core/replication/nats/nats_dialer.h"
#include "fmt/format.h"
#include "nlohmann/json.hpp"

namespace linkrec {

std::string NatsProgram() {
  const char* chosen = std::getenv("LINKREC_NATS_SERVER");  // NOLINT(concurrency-mt-unsafe)
  return chosen != nullptr ? chosen : LINKREC_NATS_SERVER;
}

bool NatsIsOld() {
  static const bool old = OutputOf({NatsProgram(), "--version"}).find("v2.9.") != std::string::npos;
  return old;
}

Cluster::Cluster(int nats_servers, const std::string& nats_config) {
  std::vector<int> route_ports;
  std::string routes;
  // When two servers of 2.10 dial each other at once, each can close one of their pooled routes as
  // a duplicate, and neither dials it again.
  const char* pool = nats_servers > 1 && !NatsIsOld() ? "pool_size: -1" : "";
  for (int i = 0; i < nats_servers; ++i)
    routes += fmt::format("nats://127.0.0.1:{}\n", route_ports.emplace_back(FreePort()));
  for (int i = 0; i < nats_servers; ++i) {
    Member& member = nats_[i];
    member.port = FreePort();
    member.config = fmt::format("server_name: nats-{}\nlisten: 127.0.0.1:{}\n{}\n", i, member.port,
                                nats_config);
    if (nats_servers > 1) {
      member.config +=
          fmt::format("cluster {{\nname: test\nlisten: 127.0.0.1:{}\nroutes: [\n{}]\n{}\n}}\n",
                      route_ports[i], routes, pool);
    }
    StartNats(i);
  }
}

void Cluster::StartNats(int index) {
  Member& member = nats_.at(index);
  const std::string config =
      folder_.Write(fmt::format("nats-{}.conf", index),
                    fmt::format("{}jetstream {{\nstore_dir: \"{}\"\n{}\n}}\n", member.config,
                                NatsData(index), jetstream_config_));
  Process& process = member.process.emplace(Words{NatsProgram(), "-c", config});
  if (process.AwaitLog("Server is ").empty())
    throw std::runtime_error("NATS did not start: " + process.Wait().err);
}

void Cluster::RestartNats(std::string jetstream_config) {
  jetstream_config_ = std::move(jetstream_config);
  for (const auto& [index, member] : nats_) KillNats(index);
  for (const auto& [index, member] : nats_) StartNats(index);
}

std::vector<std::string> Cluster::NatsFilesWith(const std::string& text) const {
  std::vector<std::string> files;
  for (const auto& [index, member] : nats_) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(NatsData(index))) {
      if (file.is_regular_file() && ReadFile(file).find(text) != std::string::npos)
        files.push_back(file.path());
    }
  }
  return files;
}

std::string Cluster::NatsUrls(const std::string& prefix) const {
  std::string urls;
  for (const auto& [index, member] : nats_)
    urls += fmt::format("{}{}:{}", urls.empty() ? "" : ",", prefix, member.port);
  return urls;
}

std::string Cluster::AskNats(const std::string& subject, const std::string& request) const {
  const auto dialer = NatsDialer::Make({.urls = NatsUrls()}).value();
  for (int attempt = 0; attempt < 100;
       ++attempt, std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    const auto connection = dialer->Connected();
    if (!connection.ok()) continue;
    NatsConnection::Mailbox mailbox(*connection);
    if (!mailbox.Send(subject, request).ok()) continue;
    const auto reply = mailbox.Receive(std::chrono::steady_clock::now() + std::chrono::seconds(2))
                           .value_or(std::nullopt);
    if (reply && reply->status == 0) return reply->bytes;
  }
  throw std::runtime_error("NATS does not answer " + subject);
}

int Cluster::Leader() const {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    auto leader =
        nlohmann::json::parse(AskNats("$JS.API.STREAM.INFO.linkrec"))["cluster"]["leader"];
    if (leader.is_string()) return leader.get<std::string>().back() - '0';
  }
}

void Cluster::StartReplica(int index, const std::optional<Words>& flags) {
  Member& member = replicas_[index];
  if (member.port == 0) member.port = FreePort();
  Words words = flags.value_or(Words{"--log", NatsUrls()});
  words.insert(words.begin(), {"linkrecd", "--data", Data(index), "--listen", Addresses({index})});
  words.insert(words.end(), usual_flags.begin(), usual_flags.end());
  if (member.process.emplace(words).AwaitLog("listening on ").empty()) {
    throw std::runtime_error("linkrecd did not start: " + member.process->Wait().err);
  }
}

std::string Cluster::LogOf(int index) const {
  const auto found = replicas_.find(index);
  return found != replicas_.end() && found->second.process ? found->second.process->Log() : "";
}

std::string Cluster::Deaths() const {
  std::string deaths;
  for (const auto& [kind, members] : {std::pair("NATS server", &nats_), {"replica", &replicas_}}) {
    for (const auto& [index, member] : *members) {
      if (const auto status = member.process ? member.process->EndedWith() : std::nullopt) {
        deaths += fmt::format("{} {} has ended with status {}:\n{}", kind, index, *status,
                              member.process->Log());
      }
    }
  }
  return deaths;
}

std::string Cluster::Logs() const {
  std::string logs;
  for (const auto& [kind, members] : {std::pair("NATS server", &nats_), {"replica", &replicas_}}) {
    for (const auto& [index, member] : *members) {
      if (member.process) logs += fmt::format("{} {}:\n{}", kind, index, member.process->Log());
    }
  }
  return logs;
}

std::string Cluster::Addresses(const std::vector<int>& indexes) const {
  std::string addresses;
  for (const int index : indexes)
    addresses +=
        fmt::format("{}127.0.0.1:{}", addresses.empty() ? "" : ",", replicas_.at(index).port);
  return addresses;
}

}  // namespace linkrec

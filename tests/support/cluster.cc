#include "tests/support/cluster.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <random>
#include <set>
#include <thread>

#include "core/log/nats_connection.h"
#include "fmt/format.h"
#include "nlohmann/json.hpp"

namespace linkrec {
namespace {

// Below the ports that the kernel hands out, so that it stays free while its owner is down.
int FreePort() {
  static std::set<int> given;
  while (true) {
    const int port = 10'000 + std::random_device()() % 20'000;
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool free =
        bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
    close(probe);
    if (free && given.insert(port).second) return port;
  }
}

}  // namespace

Cluster::Cluster(int nats_servers, const std::string& nats_config) {
  std::vector<int> route_ports;
  std::string routes;
  for (int i = 0; i < nats_servers; ++i)
    routes += fmt::format("nats://127.0.0.1:{}\n", route_ports.emplace_back(FreePort()));
  for (int i = 0; i < nats_servers; ++i) {
    const std::string name = "nats-" + std::to_string(i);
    std::string config = fmt::format(
        "server_name: {}\nlisten: 127.0.0.1:{}\njetstream {{ store_dir: \"{}\" }}\n{}\n", name,
        nats_[i].port = FreePort(), NatsData(i), nats_config);
    if (nats_servers > 1)
      config += fmt::format("cluster {{\nname: test\nlisten: 127.0.0.1:{}\nroutes: [\n{}]\n}}\n",
                            route_ports[i], routes);
    folder_.Write(name + ".conf", config);
    StartNats(i);
  }
}

void Cluster::StartNats(int index) {
  Process& process = nats_.at(index).process.emplace(
      Words{LINKREC_NATS_SERVER, "-c", folder_.path() / fmt::format("nats-{}.conf", index)});
  if (process.AwaitLog("Server is ").empty())
    throw std::runtime_error("NATS did not start: " + process.Wait().err);
}

std::string Cluster::NatsUrls(const std::string& prefix) const {
  std::string urls;
  for (const auto& [index, member] : nats_)
    urls += fmt::format("{}{}:{}", urls.empty() ? "" : ",", prefix, member.port);
  return urls;
}

std::string Cluster::AskNats(const std::string& subject, const std::string& request) const {
  const ConnectionOptions options = ConnectionOptionsFrom({.urls = NatsUrls()}).value();
  for (int attempt = 0; attempt < 100;
       ++attempt, std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    natsConnection* connection = nullptr;
    if (natsConnection_Connect(&connection, options.get()) != NATS_OK) continue;
    const Owned<natsConnection, natsConnection_Destroy> owned(connection);
    natsMsg* reply = nullptr;
    if (natsConnection_RequestString(&reply, connection, subject.c_str(), request.c_str(), 2000) ==
        NATS_OK)
      return BytesOf(NatsMessage(reply));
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

std::string Cluster::Addresses(const std::vector<int>& indexes) const {
  std::string addresses;
  for (const int index : indexes)
    addresses +=
        fmt::format("{}127.0.0.1:{}", addresses.empty() ? "" : ",", replicas_.at(index).port);
  return addresses;
}

}  // namespace linkrec

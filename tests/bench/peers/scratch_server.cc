#include "tests/bench/peers/scratch_server.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <thread>

#include "core/base/random.h"
#include "core/evaluation/generators.h"
#include "fmt/os.h"
#include "tests/bench/bench_support.h"

namespace linkrec {

Callers::Callers(const std::string& address) {
  while (clients_.size() < kMostClients) clients_.emplace_back(ClientOptions{.address = address});
}

LoadResult Callers::Run(const LoadPlan& plan,
                        const std::function<absl::Status(const Client&, uint64_t)>& call) const {
  // To connect.
  for (int i = 0; i < plan.clients; ++i) clients_[i].Health().IgnoreError();
  LoadResult result =
      RunLoad(plan, [&](size_t client, uint64_t number) { return call(clients_[client], number); });
  Require(result.failed == 0, result.first_failure.ToString());
  return result;
}

LoadResult Callers::Recommend(const LoadPlan& plan, v1::Scorer scorer, uint64_t users) const {
  return Run(plan, [&](const Client& client, uint64_t number) {
    v1::RecommendRequest request;
    request.set_node(std::to_string(Random{number}.Below(users)));
    request.set_scorer(scorer);
    return client.Recommend(request).status();
  });
}

LoadResult Callers::Write(const LoadPlan& plan, uint64_t users, const std::string& target) const {
  static std::atomic<uint64_t> runs = 0;
  return Run(plan, [&, run = runs++](const Client& client, uint64_t number) {
    Random random{run, number};
    const uint64_t source = random.Below(users);
    v1::WriteLinksRequest request;
    v1::Link& link = *request.add_mutations()->mutable_add();
    link.set_source(std::to_string(source));
    link.set_target(target.empty() ? std::to_string((source + 1 + random.Below(users - 1)) % users)
                                   : target);
    return client.WriteLinks(request).status();
  });
}

void ScratchServer::Start(Words words) {
  words.insert(words.end(), {PathOf("linkrecd"), "--data", folder_.path() / "data", "--listen",
                             "127.0.0.1:0", "--no-auto-train"});
  address_ = process_.emplace(words).AwaitLog("listening on ");
  if (address_.empty()) throw std::runtime_error(process_->Wait().err);
  Require(callers_.emplace(address_).client().Health().ok(), "linkrecd does not answer");
}

Words ScratchServer::Linkrec(const Words& command) const {
  Words words = {"linkrec", "--server", address_};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

double ScratchServer::Run(const Words& command) const {
  return Seconds([&] { OutputOf(Linkrec(command)); });
}

double ScratchServer::Restart(const Words& wrapper) {
  callers_.reset();
  process_->Signal(SIGTERM);
  process_->Wait();
  return Seconds([&] { Start(wrapper); });
}

double ScratchServer::StatusBytes(const std::string& field) const {
  const std::string status = ReadFile(fmt::format("/proc/{}/status", process_->pid()));
  return 1024 * std::stod(status.substr(status.find(field) + field.size()));
}

double ScratchServer::ProcessorSeconds() const {
  clockid_t clock = 0;
  clock_getcpuclockid(process_->pid(), &clock);
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

void ScratchServer::AwaitRest() const {
  for (double before = -1; ProcessorSeconds() - before > 0.02;) {
    before = ProcessorSeconds();
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
}

void WriteGeneratedGraph(const std::string& path, uint32_t nodes) {
  auto file = fmt::output_file(path);
  GenerateSocialGraph({.nodes = nodes}, [&](NodeId source, NodeId target) {
    file.print("{}\t{}\n", source, target);
  });
}

}  // namespace linkrec

#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "client/client.h"
#include "client/load/load.h"
#include "tests/support/process.h"

namespace linkrec {

// Connections to one address, and loads over them. All of it throws if a call fails.
class Callers {
 public:
  static constexpr int kMostClients = 32;

  explicit Callers(const std::string& address);

  const Client& client() const { return clients_[0]; }

  LoadResult Run(const LoadPlan& plan,
                 const std::function<absl::Status(const Client&, uint64_t)>& call) const;

  // Lists for random ids below `users`.
  LoadResult Recommend(const LoadPlan& plan, v1::Scorer scorer, uint64_t users) const;

  // One new link a call, from a random id below `users` to another, or to `target`.
  LoadResult Write(const LoadPlan& plan, uint64_t users, const std::string& target = "") const;

 private:
  std::deque<Client> clients_;
};

// The real linkrecd on a scratch folder, without automatic training.
class ScratchServer {
 public:
  ScratchServer() { Start(); }

  const Callers& callers() const { return *callers_; }

  // The command line's words for a command.
  Words Linkrec(const Words& command) const;

  // Both return the seconds taken: by the command, and from the start to the first answer.
  double Run(const Words& command) const;
  double Restart(const Words& wrapper = {});

  double ResidentBytes() const { return StatusBytes("VmRSS:"); }
  double PeakBytes() const { return StatusBytes("VmHWM:"); }
  double ProcessorSeconds() const;

  // Waits until it has finished its background work.
  void AwaitRest() const;

 private:
  void Start(Words words = {});
  double StatusBytes(const std::string& field) const;

  TempFolder folder_;
  std::optional<Process> process_;
  std::string address_;
  std::optional<Callers> callers_;
};

// Writes a generated social graph with 20 links a node, as tsv without a header.
void WriteGeneratedGraph(const std::string& path, uint32_t nodes);

}  // namespace linkrec

#include <algorithm>
#include <atomic>
#include <deque>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "client/load/load.h"
#include "core/base/limits.h"
#include "core/base/random.h"

namespace linkrec {
namespace {

constexpr std::chrono::seconds kCallTimeout(10);

struct BenchArguments {
  double rate = 0;
  double seconds = 10;
  uint64_t clients = 16;
  std::string file;
  FileOptions file_options{.use = RowUse::kQuery};
  uint64_t length = kDefaultListLength;
  std::string scorer = "auto";
};

absl::StatusOr<std::vector<std::string>> Users(const Session& session,
                                               const BenchArguments& arguments) {
  if (!arguments.file.empty()) {
    constexpr size_t kMaxUsers = 1'000'000;
    HeldRows rows(kMaxUsers);
    LINKREC_RETURN_IF_ERROR(HoldRows(arguments.file, arguments.file_options, rows));
    std::vector<std::string> users(rows.size());
    for (std::string& user : users) user = rows.Take().source;
    return users;
  }
  auto request = session.NewRequest<v1::SampleNodesRequest>();
  request.set_count(kMaxBatchSize);
  LINKREC_ASSIGN_OR_RETURN(const auto sample, session.client.SampleNodes(request));
  return std::vector(sample.nodes().begin(), sample.nodes().end());
}

absl::Status Bench(const Session& session, const BenchArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(const auto users, Users(session, arguments));
  if (users.empty()) return absl::FailedPreconditionError("there is no node to ask about");
  auto usual = session.NewRequest<v1::RecommendRequest>();
  usual.set_limit(arguments.length);
  usual.set_scorer(EnumFor<v1::Scorer>(arguments.scorer));
  usual.set_node(users[0]);

  ClientOptions options = session.client.options();
  options.timeout = kCallTimeout;
  std::deque<Client> clients;
  while (clients.size() < arguments.clients) {
    // Connects before the clock starts, and fails early where every call would.
    LINKREC_RETURN_IF_ERROR(clients.emplace_back(options).Recommend(usual).status());
  }

  std::atomic<uint64_t> cut = 0;
  const LoadPlan plan{static_cast<int>(arguments.clients), arguments.seconds, arguments.rate};
  const LoadResult result = RunLoad(plan, [&](size_t client, uint64_t number) {
    v1::RecommendRequest request = usual;
    request.set_node(users[Random{number}.Below(users.size())]);
    const auto response = clients[client].Recommend(request);
    if (response.ok() && response->cut()) ++cut;
    return response.status();
  });

  Record record = {{"calls", result.succeeded},
                   {"calls_per_second", result.rate()},
                   {"failed", result.failed},
                   {"unsent", result.unsent},
                   {"cut", cut.load()}};
  for (const auto& [name, share] : {std::pair("p50_ms", 0.5),
                                    {"p90_ms", 0.9},
                                    {"p99_ms", 0.99},
                                    {"p99.9_ms", 0.999},
                                    {"max_ms", 1.0}}) {
    record.emplace_back(
        name, CellIf(result.latencies.count() > 0, 1000 * result.latencies.Quantile(share)));
  }
  LINKREC_RETURN_IF_ERROR(PrintRecord(session.FormatOr(), record));
  if (result.unsent > 0)
    Note("the server, or this many --clients, could not keep up with the rate");
  if (result.failed == 0) return absl::OkStatus();
  return {result.first_failure.code(), fmt::format("{} calls failed, such as: {}", result.failed,
                                                   MessageOf(result.first_failure))};
}

}  // namespace

void DeclareBenchCommand(CommandSpec& root) {
  CommandSpec bench = root.Subcommand("bench", "Measure a server's rate and latency; only reads");
  auto& arguments = bench.Runs(Bench);
  bench.Real("--rate R", arguments.rate, 0.1, 1e7, "Calls a second; by default as many as possible")
      .Real("--seconds S", arguments.seconds, 0.1, 86'400, "How long")
      .Number("--clients N", arguments.clients, 1, 1000,
              "Connections, each with one call at a time")
      .Text("--from-file FILE", arguments.file,
            "Ask about these nodes, not a sample of the graph's")
      .Number("-L,--limit N", arguments.length, 1, kMaxListLength, "Suggestions for each node")
      .Choice("--scorer S", arguments.scorer, WordsFor<v1::Scorer>(), "How to rank")
      .Examples({"linkrec bench", "linkrec bench --rate 2000 --seconds 60"});
  DeclareIdFileFlags(bench, arguments.file_options);
}

}  // namespace linkrec

// One graph over gRPC, against PostgreSQL and against a call that does nothing.

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "fmt/os.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/postgres_peer.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

constexpr int kWriters = 32;
constexpr int kRounds = 3;

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

class Serving {
 public:
  Serving(std::string name, const BenchSettings& settings)
      : name_(std::move(name)), settings_(settings) {}

  // Both sides get the same file, whose ids are whole numbers. Those who follow anyone come first,
  // and are the users.
  void Import(const Graph& graph) {
    std::vector<NodeId> order(graph.node_count());
    std::iota(order.begin(), order.end(), 0);
    users_ = order.size() - std::ranges::stable_partition(order, [&](NodeId node) {
                              return graph.OutDegree(node) > 0;
                            }).size();
    std::vector<NodeId> ids(order.size());
    for (NodeId id = 0; id < order.size(); ++id) ids[order[id]] = id;
    const std::string path = files_.path() / "links.tsv";
    auto file = fmt::output_file(path);
    for (const NodeId source : order) {
      graph.Out(source).ForEach(
          [&](NodeId target) { file.print("{}\t{}\n", ids[source], ids[target]); });
    }
    file.close();

    const double theirs = postgres_.Import(path);
    Words command = {"import", path};
    if (graph.undirected()) command.emplace_back("--undirected");
    const double import = server_.Run(command);
    const double links = graph.link_count();
    Comparison{name_, "import / PostgreSQL", "links/s", links / import, links / theirs}.AtLeast(2);
    server_.Run({"train"});
    Comparison{name_, "restart with models / import", "s", server_.Restart(), import}.AtMost(1.0 /
                                                                                             3);
    server_.AwaitRest();
  }

  void CheckAnswers() const {
    for (uint64_t i = 0; i < 50; ++i) {
      v1::RecommendRequest request;
      const uint64_t user = Random{i}.Below(users_);
      request.set_node(std::to_string(user));
      request.set_scorer(v1::SCORER_COMMON_NEIGHBORS);
      const v1::RecommendResponse response = OrThrow(callers().client().Recommend(request));
      std::vector<double> counts;
      for (const v1::Suggestion& item : response.suggestions()) {
        if (item.score() > 0) counts.push_back(item.score());
      }
      Require(counts == postgres_.Counts(user), "PostgreSQL gives another list");
    }
  }

  // The sides take turns, so that a busy spell of the machine does not fall on one of them.
  void Rates() {
    const Process empty_server({"/proc/self/exe", "--serve-empty-calls"});
    const Callers empty(empty_server.AwaitLog("listening on "));
    const LoadPlan plan{4 * std::min(CoreCount(), 8), settings_.seconds / kRounds};
    std::array<std::vector<double>, 5> rates;
    for (int round = 0; round < kRounds; ++round) {
      rates[0].push_back(empty.Recommend(plan, v1::SCORER_PI, users_).rate());
      rates[1].push_back(callers().Recommend(plan, v1::SCORER_PI, users_).rate());
      rates[2].push_back(callers().Recommend(plan, v1::SCORER_AUTO, users_).rate());
      rates[3].push_back(postgres_.QueryRate(users_, plan.clients, plan.seconds));
      rates[4].push_back(BatchRate(plan));
    }
    empty_rate_ = Median(rates[0]);
    auto_rate_ = Median(rates[2]);
    const double sql = Median(rates[3]);
    Comparison{name_, "pi over gRPC / empty call", "calls/s", Median(rates[1]), empty_rate_}
        .AtLeast(0.8);
    Comparison{name_, "auto over gRPC / PostgreSQL", "calls/s", auto_rate_, sql}.AtLeast(3);
    Comparison{name_, "pi in batches / PostgreSQL", "lists/s", Median(rates[4]), sql}.AtLeast(30);

    const auto one_at_a_time = [&] {
      std::vector<double> turns(kRounds);
      for (double& rate : turns) rate = BatchRate({1, plan.seconds});
      return Median(turns);
    };
    const double all_cores = one_at_a_time();
    server_.Restart({"taskset", "--cpu-list", std::to_string(sched_getcpu())});
    server_.AwaitRest();
    Comparison{name_, fmt::format("one batch at a time, {} cores / 1", CoreCount()), "lists/s",
               all_cores, one_at_a_time()}
        .ForTheRecord();
    server_.Restart();
    server_.AwaitRest();
  }

  void Tails() const {
    const LoadPlan half{Callers::kMostClients, settings_.seconds, auto_rate_ / 2};
    const auto p99 = [&] {
      return 1000 * callers().Recommend(half, v1::SCORER_AUTO, users_).latencies.Quantile(0.99);
    };
    std::array<std::vector<double>, 3> tails;
    double write_rate = 1000;
    const Callers writers(callers().client().options().address);
    for (int round = 0; round < kRounds; ++round) {
      tails[0].push_back(p99());
      auto writing = std::async(std::launch::async, [&] {
        return writers.Write({8, half.seconds, 1000}, users_).rate();
      });
      tails[1].push_back(p99());
      write_rate = std::min(write_rate, writing.get());
      server_.AwaitRest();

      // Each round meets a later stage of it.
      std::atomic<bool> measured = false;
      auto training = std::async(std::launch::async, [&] {
        while (!measured) Process(server_.Linkrec({"train"})).Wait();
      });
      std::this_thread::sleep_for(std::chrono::duration<double>(0.1 + round * half.seconds));
      tails[2].push_back(p99());
      measured = true;
      while (training.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
        CancelLatestJob();
    }
    Comparison{name_, fmt::format("p99 of auto, {:.0f} writes/s / quiet", write_rate), "ms",
               Median(tails[1]), Median(tails[0])}
        .AtMost(2);
    Comparison{name_, "p99 of auto, training / quiet", "ms", Median(tails[2]), Median(tails[0])}
        .AtMost(3);
  }

  void Writes() const {
    const double theirs = postgres_.InsertRate(users_, kWriters, settings_.seconds);
    const double ours = callers().Write({kWriters, settings_.seconds}, users_).rate();
    const bool by_ceiling = 0.7 * empty_rate_ < theirs;
    const Comparison with_sql{name_, "synced writes / PostgreSQL", "calls/s", ours, theirs};
    if (!by_ceiling) return with_sql.AtLeast(1);
    with_sql.ForTheRecord();
    Comparison{name_, "synced writes / empty call", "calls/s", ours, empty_rate_}.AtLeast(0.7);
  }

  // Each call adds links, and removes those of an earlier call, so the graph keeps its size.
  void Churn() const {
    constexpr uint64_t kLinksPerCall = 100;
    constexpr uint64_t kCallsAlive = 100;
    const auto set_ends = [&](uint64_t call, uint64_t index, auto& link) {
      Random random{call, index};
      const uint64_t source = random.Below(users_);
      link.set_source(std::to_string(source));
      link.set_target(std::to_string((source + 1 + random.Below(users_ - 1)) % users_));
    };
    const uint64_t calls = settings_.churn_edits / (2 * kLinksPerCall);
    std::array<double, 4> peaks{};
    for (uint64_t call = 0; call < calls; ++call) {
      v1::WriteLinksRequest request;
      for (uint64_t i = 0; i < kLinksPerCall; ++i) {
        set_ends(call, i, *request.add_mutations()->mutable_add());
        v1::Removal& removal = *request.add_mutations()->mutable_remove();
        set_ends(call - kCallsAlive, i, removal);
        removal.set_may_suggest_again(true);
      }
      OrThrow(callers().client().WriteLinks(request));
      double& peak = peaks[peaks.size() * call / calls];
      peak = std::max(peak, server_.ResidentBytes() / 1e6);
    }
    Comparison{name_, "memory in churn, last quarter / second", "MB", peaks[3], peaks[1]}.AtMost(
        1.1);
  }

 private:
  const Callers& callers() const { return server_.callers(); }

  void CancelLatestJob() const {
    const v1::ListJobsResponse listed = OrThrow(callers().client().ListJobs({}));
    v1::CancelJobRequest request;
    request.set_id(listed.jobs().empty() ? 0 : listed.jobs().rbegin()->id());
    callers().client().CancelJob(request).IgnoreError();
  }

  double BatchRate(const LoadPlan& plan) const {
    constexpr size_t kNodes = MaxBatchNodes(kDefaultListLength);
    return kNodes * callers()
                        .Run(plan,
                             [&](const Client& client, uint64_t number) {
                               v1::BatchRecommendRequest request;
                               request.set_scorer(v1::SCORER_PI);
                               for (size_t i = 0; i < kNodes; ++i)
                                 request.add_nodes(std::to_string(Random{number, i}.Below(users_)));
                               return client.BatchRecommend(request).status();
                             })
                        .rate();
  }

  const std::string name_;
  const BenchSettings settings_;
  TempFolder files_;
  PostgresPeer postgres_;
  ScratchServer server_;
  uint64_t users_ = 0;
  double empty_rate_ = 0;
  double auto_rate_ = 0;
};

}  // namespace

void BenchServing(const std::string& name, const Graph& graph, const BenchSettings& settings) {
  Serving serving(name, settings);
  serving.Import(graph);
  serving.CheckAnswers();
  serving.Rates();
  serving.Tails();
  serving.Writes();
  serving.Churn();
}

}  // namespace linkrec

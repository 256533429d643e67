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
constexpr int kRounds = 5;
constexpr size_t kBatchNodes = MaxBatchNodes(kDefaultListLength);
// A load gets this long to start before it is measured against.
constexpr double kStartSeconds = 0.5;

using Turns = std::vector<std::pair<double, double>>;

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
    const LoadPlan plan = FullLoad();
    std::array<Turns, 4> turns;
    for (int round = 0; round < kRounds; ++round) {
      const double nothing = empty_.Recommend(plan, v1::SCORER_PI, users_).rate();
      turns[0].emplace_back(callers().Recommend(plan, v1::SCORER_PI, users_).rate(), nothing);
      const double learned = callers().Recommend(plan, v1::SCORER_AUTO, users_).rate();
      const double sql = postgres_.QueryRate(users_, plan.clients, plan.seconds);
      turns[1].emplace_back(learned, sql);
      turns[2].emplace_back(learned, nothing);
      turns[3].emplace_back(BatchRate(plan), sql);
    }
    Rate("pi over gRPC / empty call", turns[0]).AtLeast(0.85);
    Rate("auto over gRPC / PostgreSQL", turns[1]).AtLeast(3);
    Rate("auto over gRPC / empty call", turns[2]).AtLeast(0.5);
    Rate("pi in batches / PostgreSQL", turns[3]).AtLeast(30);

    const auto one_at_a_time = [&] {
      std::vector<double> rates(kRounds);
      for (double& rate : rates) rate = BatchRate({1, plan.seconds});
      return Median(rates);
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

  // Each loaded turn follows a quiet one, with which it is compared.
  void Tails() const {
    LoadPlan half{Callers::kMostClients, settings_.seconds / 2};
    const auto p99 = [&] {
      return 1000 * callers().Recommend(half, v1::SCORER_AUTO, users_).latencies.Quantile(0.99);
    };
    // The machine's speed drifts, so each pair of turns finds out anew what the server can give.
    const auto quiet_p99 = [&] {
      half.rate = callers().Recommend(FullLoad(), v1::SCORER_AUTO, users_).rate() / 2;
      return p99();
    };
    const Callers others(callers().client().options().address);
    const auto beside = [&](const std::string& what, const std::function<void()>& load) {
      Turns turns;
      for (int round = 0; round < kRounds; ++round) {
        const double quiet = quiet_p99();
        auto loading = std::async(std::launch::async, load);
        std::this_thread::sleep_for(std::chrono::duration<double>(kStartSeconds));
        turns.emplace_back(p99(), quiet);
        loading.get();
        server_.AwaitRest();
      }
      return Comparison::OfTurns(name_, fmt::format("p99 of auto {} / quiet", what), "ms", turns);
    };
    beside("during 1,000 writes/s", [&] {
      others.Write({8, kStartSeconds + half.seconds, 1000}, users_);
    }).AtMost(2);
    // The bulk work's own rate says what the lists' calm costs.
    const auto beside_bulk = [&](const std::string& what, int clients, const auto& call) {
      const auto rate = [&] {
        return others.Run({clients, kStartSeconds + half.seconds}, call).rate();
      };
      std::vector<double> rates;
      beside("beside " + what, [&] { rates.push_back(rate()); }).AtMost(3);
      Comparison{name_, fmt::format("{}, beside lists / alone", what), "calls/s", Median(rates),
                 rate()}
          .ForTheRecord();
    };
    beside_bulk("8 batch clients", 8, [&](const Client& client, uint64_t number) {
      return client.BatchRecommend(BatchOf(v1::SCORER_AUTO, number)).status();
    });
    beside_bulk("4 that predict 10,000 pairs", 4, [&](const Client& client, uint64_t number) {
      return client.Predict(RandomPairs(number)).status();
    });

    Turns turns;
    for (int round = 0; round < kRounds; ++round) {
      const double quiet = quiet_p99();
      // Each round meets a later stage of it.
      std::atomic<bool> measured = false;
      auto training = std::async(std::launch::async, [&] {
        while (!measured) Process(server_.Linkrec({"train"})).Wait();
      });
      std::this_thread::sleep_for(std::chrono::duration<double>(0.1 + round * half.seconds));
      turns.emplace_back(p99(), quiet);
      measured = true;
      while (training.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
        CancelLatestJob();
      server_.AwaitRest();
    }
    Comparison::OfTurns(name_, "p99 of auto during training / quiet", "ms", turns).AtMost(3);
  }

  // Training has low priority, and must finish all the same.
  void TrainingWhileBusy() const {
    const auto until_ranker = [&](const std::function<void()>& meanwhile) {
      const auto version = [&] {
        return OrThrow(callers().client().GetStats({})).auto_model().version();
      };
      const uint64_t before = version();
      const double seconds = Seconds([&] {
        server_.Run({"train", "--detach"});
        while (version() == before) meanwhile();
      });
      CancelLatestJob();
      server_.AwaitRest();
      return seconds;
    };
    const double idle =
        until_ranker([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    const double busy = until_ranker([&] {
      callers().Recommend({4 * CoreCount(), 0.5}, v1::SCORER_AUTO, users_);
    });
    Comparison{name_, "training the ranker under full load / idle", "s", busy, idle}.ForTheRecord();
  }

  void Writes() const {
    const LoadPlan plan{kWriters, settings_.seconds / kRounds};
    std::array<Turns, 2> turns;
    for (int round = 0; round < kRounds; ++round) {
      const double nothing = empty_.Recommend(plan, v1::SCORER_PI, users_).rate();
      const double ours = callers().Write(plan, users_).rate();
      server_.AwaitRest();
      turns[0].emplace_back(ours, nothing);
      turns[1].emplace_back(ours, postgres_.InsertRate(users_, kWriters, plan.seconds));
    }
    Rate("synced writes / empty call", turns[0]).AtLeast(0.7);
    Rate("synced writes / PostgreSQL", turns[1]).ForTheRecord();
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

  LoadPlan FullLoad() const { return {4 * std::min(CoreCount(), 8), settings_.seconds / kRounds}; }

  Comparison Rate(const std::string& measure, const Turns& turns) const {
    return Comparison::OfTurns(name_, measure, "1/s", turns);
  }

  void CancelLatestJob() const {
    const v1::ListJobsResponse listed = OrThrow(callers().client().ListJobs({}));
    v1::CancelJobRequest request;
    request.set_id(listed.jobs().empty() ? 0 : listed.jobs().rbegin()->id());
    callers().client().CancelJob(request).IgnoreError();
  }

  v1::BatchRecommendRequest BatchOf(v1::Scorer scorer, uint64_t number) const {
    v1::BatchRecommendRequest request;
    request.set_scorer(scorer);
    for (size_t i = 0; i < kBatchNodes; ++i)
      request.add_nodes(std::to_string(Random{number, i}.Below(users_)));
    return request;
  }

  v1::PredictRequest RandomPairs(uint64_t number) const {
    v1::PredictRequest request;
    for (Random random{number}; request.pairs_size() < 10'000;) {
      v1::Pair& pair = *request.add_pairs();
      pair.set_source(std::to_string(random.Below(users_)));
      pair.set_target(std::to_string(random.Below(users_)));
    }
    return request;
  }

  double BatchRate(const LoadPlan& plan) const {
    const auto call = [&](const Client& client, uint64_t number) {
      return client.BatchRecommend(BatchOf(v1::SCORER_PI, number)).status();
    };
    return kBatchNodes * callers().Run(plan, call).rate();
  }

  const std::string name_;
  const BenchSettings settings_;
  TempFolder files_;
  PostgresPeer postgres_;
  ScratchServer server_;
  const Process empty_server_{Words{"/proc/self/exe", "--serve-empty-calls"}};
  const Callers empty_{empty_server_.AwaitLog("listening on ")};
  uint64_t users_ = 0;
};

}  // namespace

void BenchServing(const std::string& name, const Graph& graph, const BenchSettings& settings) {
  Serving serving(name, settings);
  serving.Import(graph);
  serving.CheckAnswers();
  serving.Rates();
  serving.Tails();
  serving.TrainingWhileBusy();
  serving.Writes();
  serving.Churn();
}

}  // namespace linkrec

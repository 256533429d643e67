// What recording impressions costs: its greatest rate, the readers' tail, and memory.

#include <algorithm>
#include <array>
#include <future>

#include "core/base/limits.h"
#include "core/base/random.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

constexpr double kShownPerSecond = 10'000;
constexpr size_t kListsPerReport = 100;
constexpr size_t kShownPerReport = kListsPerReport * kDefaultListLength;
constexpr int kRounds = 3;

class Recording {
 public:
  explicit Recording(const BenchSettings& settings)
      : seconds_(settings.seconds), users_(settings.links / 50) {
    const TempFolder files;
    WriteGeneratedGraph(files.path() / "links.tsv", users_);
    server_.Run({"import", files.path() / "links.tsv"});
    server_.Run({"train"});
    server_.AwaitRest();
  }

  // Each quarter shows every user as much as their history holds, so all are full after the first.
  void Memory() {
    const double empty = server_.ResidentBytes();
    std::array<double, 4> peaks{};
    for (double& peak : peaks) {
      for (uint64_t shown = 0; shown < users_ * kMaxImpressionsOfUser; shown += kShownPerReport) {
        OrThrow(Send(server_.callers().client(), NextReport()));
        peak = std::max(peak, server_.ResidentBytes() / 1e6);
      }
    }
    Comparison{name_, "memory in recording, last quarter / second", "MB", peaks[3], peaks[1]}
        .AtMost(1.1);
    Comparison{name_, "memory with full histories / without", "MB", peaks[3], empty / 1e6}
        .ForTheRecord();
  }

  void Rate() {
    const std::vector<v1::ReportShownRequest> reports = Reports(4 * ReportsOfOneLoad());
    const auto start = std::chrono::steady_clock::now();
    for (const auto& report : reports) OrThrow(Send(server_.callers().client(), report));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    Comparison{name_, "shown suggestions, one reporter / asked", "1/s",
               reports.size() * kShownPerReport / time.count(), kShownPerSecond}
        .AtLeast(1);
  }

  // The readers ask at half of their greatest rate.
  void Tails() {
    const Callers& readers = server_.callers();
    const Callers reporters(readers.client().options().address);
    const LoadPlan half{Callers::kMostClients, seconds_,
                        readers.Recommend({8, seconds_}, v1::SCORER_AUTO, users_).rate() / 2};
    const auto p99 = [&] {
      return 1000 * readers.Recommend(half, v1::SCORER_AUTO, users_).latencies.Quantile(0.99);
    };
    std::array<double, kRounds> quiet{};
    std::array<double, kRounds> busy{};
    double rate = kShownPerSecond;
    for (int round = 0; round < kRounds; ++round) {
      const std::vector<v1::ReportShownRequest> reports = Reports(ReportsOfOneLoad());
      quiet[round] = p99();
      auto reporting = std::async(std::launch::async, [&] {
        return reporters.Run({4, seconds_, kShownPerSecond / kShownPerReport},
                             [&](const Client& client, uint64_t number) {
                               return Send(client, reports.at(number)).status();
                             });
      });
      busy[round] = p99();
      rate = std::min(rate, kShownPerReport * reporting.get().rate());
    }
    std::ranges::sort(quiet);
    std::ranges::sort(busy);
    Comparison{name_, fmt::format("p99 of auto, {:.0f} shown/s / quiet", rate), "ms",
               busy[kRounds / 2], quiet[kRounds / 2]}
        .AtMost(2);
  }

 private:
  size_t ReportsOfOneLoad() const { return seconds_ * kShownPerSecond / kShownPerReport + 2; }

  // The lists are those of random users. They come from `pi`, which makes them quickest.
  v1::ReportShownRequest NextReport() {
    v1::BatchRecommendRequest request;
    request.set_scorer(v1::SCORER_PI);
    for (size_t i = 0; i < kListsPerReport; ++i)
      request.add_nodes(std::to_string(random_.Below(users_)));
    const auto response = OrThrow(server_.callers().client().BatchRecommend(request));
    v1::ReportShownRequest report;
    for (const auto& list : response.lists()) {
      v1::ShownList& shown = *report.add_lists();
      shown.set_node(list.node());
      shown.set_list_token(list.list_token());
    }
    return report;
  }

  std::vector<v1::ReportShownRequest> Reports(size_t count) {
    std::vector<v1::ReportShownRequest> reports(count);
    for (v1::ReportShownRequest& report : reports) report = NextReport();
    return reports;
  }

  static absl::StatusOr<v1::ReportShownResponse> Send(const Client& client,
                                                      const v1::ReportShownRequest& report) {
    absl::StatusOr<v1::ReportShownResponse> response = client.ReportShown(report);
    if (!response.ok() || response->recorded() == kShownPerReport) return response;
    return absl::InternalError("a report was not recorded whole");
  }

  const double seconds_;
  const uint64_t users_;
  const std::string name_ = fmt::format("{} users", users_);
  ScratchServer server_;
  Random random_{1};
};

}  // namespace

void BenchImpressions(const BenchSettings& settings) {
  Recording recording(settings);
  recording.Memory();
  recording.Rate();
  recording.Tails();
}

}  // namespace linkrec

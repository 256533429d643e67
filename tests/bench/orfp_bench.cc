// Measures what `linkrec evaluate` cannot see of ORFP, with a fifth of the links hidden.
//
//   orfp_bench start FILE...     AUC at the starting point and after each trainer
//   orfp_bench fold-in FILE...   AUC after folding in a tenth of the nodes, and after retraining
//   orfp_bench speed FILE...     training time on one thread and on two

#include <filesystem>
#include <map>
#include <numeric>

#include "core/base/error.h"
#include "core/evaluation/auc.h"
#include "core/scorers/orfp/fold_in.h"
#include "core/training/orfp/trainer.h"
#include "tests/bench/bench_support.h"

namespace linkrec {
namespace {

constexpr int kFolds = 5;

double AucOf(const orfp::Model& model, const AucTest& test) {
  return *test.Run([&](NodeId source, NodeId target) { return model.Score(source, target); });
}

void CompareWithStart(const Graph& graph) {
  // One split of a small graph is too noisy.
  const int runs = graph.link_count() < 5000 ? 10 * kFolds : 1;
  for (const int dimension : {3, 8}) {
    double start = 0;
    double local = 0;
    double shared = 0;
    for (int run = 0; run < runs; ++run) {
      const Split split = RandomSplit(graph, run % kFolds, kFolds, run / kFolds);
      const AucTest test(graph, split.hidden, run);
      orfp::Settings settings{.dimension = dimension};
      start += AucOf(OrThrow(orfp::FitStartingPoint(split.known, settings)).model, test) / runs;
      shared += AucOf(OrThrow(orfp::Train(split.known, settings)).model, test) / runs;
      settings.inference = orfp::Inference::kLocal;
      local += AucOf(OrThrow(orfp::Train(split.known, settings)).model, test) / runs;
    }
    fmt::print("  r = {}: start {:.3f} local {:.3f} shared {:.3f}", dimension, start, local,
               shared);
  }
  fmt::print("\n");
}

void CompareFoldIn(const Graph& graph) {
  const Split split = RandomSplit(graph, 0, kFolds, 1);
  Batch early;
  Batch late;
  const auto is_late = [](NodeId node) { return Random{node}.Below(10) == 0; };
  split.known.ForEachLink([&](NodeId source, NodeId target, Time) {
    (is_late(source) || is_late(target) ? late : early).Add(graph.Name(source), graph.Name(target));
    return true;
  });
  Graph grown(graph.undirected());
  grown.Apply(std::move(early));
  orfp::Model model = OrThrow(orfp::Train(grown, {})).model;
  grown.Apply(std::move(late));

  const AucTest test(graph, split.hidden, 1);
  const auto auc = [&](const orfp::Model& scored) {
    return *test.Run([&](NodeId source, NodeId target) {
      return scored.Score(grown.Find(graph.Name(source)), grown.Find(graph.Name(target)));
    });
  };
  const double stale = auc(model);
  std::vector<NodeId> nodes(grown.node_count());
  std::iota(nodes.begin(), nodes.end(), 0);
  const double seconds = Seconds([&] { orfp::FoldIn(grown, nodes, model); });
  fmt::print("stale {:.3f}  folded in {:.3f} ({:.2f} s)  retrained {:.3f}\n", stale, auc(model),
             seconds, auc(OrThrow(orfp::Train(grown, {})).model));
}

void CompareThreads(const Graph& graph) {
  const auto best_of_three = [&](int threads) {
    const auto once = [&] {
      return Seconds([&] { OrThrow(orfp::Train(graph, {.threads = threads})); });
    };
    return std::min({once(), once(), once()});
  };
  const double one = best_of_three(1);
  const double two = best_of_three(2);
  fmt::print("one thread {:.2f} s ({:.1f} us a link)  two {:.2f} s ({:.1f} us)  speed-up {:.2f}\n",
             one, one * 1e6 / graph.link_count(), two, two * 1e6 / graph.link_count(), one / two);
}

}  // namespace
}  // namespace linkrec

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const linkrec::Graph&)> modes = {
      {"start", linkrec::CompareWithStart},
      {"fold-in", linkrec::CompareFoldIn},
      {"speed", linkrec::CompareThreads}};
  if (argc < 3 || !modes.contains(argv[1])) {
    fmt::print(stderr, "usage: orfp_bench start|fold-in|speed FILE...\n");
    return 2;
  }
  for (int i = 2; i < argc; ++i) {
    fmt::print("{:<28}", std::filesystem::path(argv[i]).filename().string());
    modes.at(argv[1])(linkrec::ReadGraph(argv[i]));
  }
}

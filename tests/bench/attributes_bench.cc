// attributes_bench [NODES]: measures the memory of five attributes on a generated graph, and the
// time of lists with a filter that one account in a thousand passes, over that of plain lists.

#include <jemalloc/jemalloc.h>

#include <iostream>
#include <random>
#include <utility>

#include "core/base/limits.h"
#include "core/base/random.h"
#include "core/evaluation/generators.h"
#include "core/recommend/list_query.h"
#include "core/training/model_training.h"
#include "fmt/core.h"
#include "tests/bench/bench_support.h"

namespace linkrec {
namespace {

constexpr Time kNow = 1'750'000'000;
constexpr int kYear = 365 * 86'400;
constexpr int kRounds = 5;
constexpr int kListsPerRound = 400;

double AllocatedBytes() {
  uint64_t epoch = 1;
  size_t size = sizeof(epoch);
  mallctl("epoch", &epoch, &size, &epoch, size);
  size_t bytes = 0;
  Require(mallctl("stats.active", &bytes, &size, nullptr, 0) == 0, "jemalloc has no statistics");
  return bytes;
}

Graph GeneratedGraph(uint32_t nodes) {
  Batch batch;
  for (uint32_t node = 0; node < nodes; ++node) batch.names.Intern(std::to_string(node));
  GenerateSocialGraph({.nodes = nodes, .mean_degree = 10}, [&](NodeId source, NodeId target) {
    batch.edits.push_back({source, target});
  });
  Graph graph;
  graph.Apply(std::move(batch));
  return graph;
}

// // Accounts that follow the same one often share a language and a country, so that the ranker
// learns from those two. No value has to do with how popular its account is.
void AddAttributes(Graph& graph, uint32_t nodes) {
  std::mt19937 random(1);
  const auto text = [&](const char* name, uint32_t count) {
    return AttributeValues{name, {}, {std::to_string(random() % count)}};
  };
  std::vector<AttributeEdit> edits;
  std::vector<NodeId> buffer;
  for (uint32_t node = 0; node < nodes; ++node) {
    const NodeId known = graph.Find(std::to_string(node));
    const auto follows =
        known == kNoNode ? std::span<const NodeId>() : graph.Out(known).Flatten(buffer);
    const auto after_a_follow = [&](const char* name, uint64_t salt) {
      if (follows.empty()) return text(name, 32);
      return AttributeValues{
          name, {}, {std::to_string(Random{follows[salt % follows.size()], salt}.Below(32))}};
    };
    edits.push_back(
        {std::to_string(node),
         {after_a_follow("language", 0),
          after_a_follow("country", 1),
          text("tenant", 1000),
          {"state", {}, {random() % 1000 == 0 ? "active" : "dormant"}},
          {"seen", AttributeKind::kTime, {}, kNow - static_cast<Time>(random() % kYear)}}});
    if (edits.size() == kMaxBatchSize || node + 1 == nodes) graph.Apply(std::exchange(edits, {}));
  }
}

LiveModel Trained(const Graph& graph) { return OrThrow(TrainAutoModel(graph, 1, {}, nullptr, {})); }

struct Filter {
  const char* name;
  std::vector<Condition> where;
};

// Prints each filter's time for a list, with reasons. The filters take turns, and each list is for
// another user.
void MeasureLists(const std::string& label, const View& view, Scorer scorer,
                  const std::vector<Filter>& filters) {
  const Answerer answerer = OrThrow(Answerer::Choose(view, scorer));
  Recommender recommender;
  std::mt19937 random(2);
  std::vector<double> seconds(filters.size());
  for (size_t turn = 0; turn < (kRounds + 1) * filters.size(); ++turn) {
    const ListQuery query{
        .length = kDefaultListLength,
        .restrictions = {.now = kNow, .where = filters[turn % filters.size()].where}};
    const double taken = Seconds([&] {
      for (int i = 0; i < kListsPerRound; ++i) {
        const std::string_view user = view.graph->Name(random() % view.graph->node_count());
        Require(RecommendTo(recommender, view, answerer, user, query).suggestions.size() ==
                    query.length,
                "a list is short");
      }
    });
    // The first round only warms up.
    if (turn >= filters.size()) seconds[turn % filters.size()] += taken;
  }
  for (size_t i = 0; i < filters.size(); ++i) {
    std::cout << fmt::format("{:<32} {:<16} {:6.0f} µs {:5.2f}×\n", label, filters[i].name,
                             1e6 * seconds[i] / kRounds / kListsPerRound, seconds[i] / seconds[0])
              << std::flush;
  }
}

void MeasureAll(uint32_t nodes) {
  Graph graph = GeneratedGraph(nodes);
  std::vector<LiveModel> models = {Trained(graph)};
  const double before = AllocatedBytes();
  AddAttributes(graph, nodes);
  std::cout << fmt::format("{} nodes, {} links: the attributes take {:.1f} bytes a node\n", nodes,
                           graph.link_count(), (AllocatedBytes() - before) / nodes);

  using Test = Condition::Test;
  const auto equals = [](const char* name) { return Condition{.attribute = name, .texts = {"7"}}; };
  const std::vector<Filter> filters = {
      {"none", {}},
      {"equals", {equals("tenant")}},
      {"same as user", {{"tenant", Test::kSameAsUser}}},
      {"range", {{.attribute = "seen", .test = Test::kWithin, .seconds = kYear / 1000}}},
      {"is not", {{.attribute = "state", .test = Test::kNoneOf, .texts = {"dormant"}}}},
      {"two together", {equals("language"), equals("country")}}};
  View view{.graph = Borrowed(graph), .public_graph = Borrowed(graph)};
  MeasureLists("pi", view, Scorer::kPi, filters);
  models.push_back(Trained(graph));
  for (LiveModel& model : models) {
    Require(model.CatchUp(Borrowed(graph)).ok());
    view.models.for_auto = std::make_shared<const LiveModel>(std::move(model));
    const int learned = view.models.for_auto->info().ranker().attributes_size();
    MeasureLists(fmt::format("ranker, {} attributes learned", learned), view, Scorer::kRanker,
                 filters);
  }
}

}  // namespace
}  // namespace linkrec

int main(int argc, char** argv) try {
  linkrec::MeasureAll(argc > 1 ? std::stoul(argv[1]) : 5'000'000);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

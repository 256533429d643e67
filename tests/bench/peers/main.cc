// Runs linkrec beside GraphBLAS, PostgreSQL and an empty call; docs/performance.md explains the
// table.

#include <filesystem>

#include "CLI/CLI.hpp"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/empty_server.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

void RunSections(Words files, const Words& sections, const BenchSettings& settings) {
  const auto wanted = [&](const char* name) { return std::ranges::count(sections, name) > 0; };
  const TempFolder folder;
  if (files.empty() && (wanted("lists") || wanted("serving"))) {
    WriteGeneratedGraph(files.emplace_back(folder.path() / "generated.tsv"), settings.links / 20);
  }
  Comparison::PrintHeader();
  for (const std::string& file : files) {
    const Graph graph = ReadGraph(file);
    Require(graph.link_count() > 0, file + " has no links");
    std::string name = std::filesystem::path(file).filename();
    name = Printable(name.substr(0, name.find('.')));
    if (wanted("lists")) BenchLists(name, graph);
    if (wanted("serving") && file == files[0]) BenchServing(name, graph, settings);
  }
  if (wanted("giants")) BenchGiants(settings);
  if (wanted("replicas")) BenchReplicas(settings);
  if (wanted("erasure")) BenchErasure(settings);
  if (wanted("impressions")) BenchImpressions(settings);
  if (wanted("following")) BenchFollowing(settings);
  if (wanted("large")) BenchLarge(settings);
  if (wanted("scale")) BenchScale(settings);
}

}  // namespace
}  // namespace linkrec

int main(int argc, char** argv) {
  linkrec::StopDeadlockDetection();
  linkrec::Words files;
  linkrec::Words sections = {"lists",       "serving",   "giants", "replicas", "erasure",
                             "impressions", "following", "large",  "scale"};
  linkrec::BenchSettings settings;
  CLI::App app("Measures linkrec beside its peers, and prints a table of ratios as tsv.",
               "benchmark");
  app.option_defaults()->always_capture_default();
  app.add_option("FILE", files,
                 "Edge files, undirected if the name has .undirected. in it; serving takes the "
                 "first. By default a graph is generated")
      ->check(CLI::ExistingFile);
  app.add_option("--only", sections, "The parts to run, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(linkrec::Words(sections)));
  app.add_option("--seconds", settings.seconds, "The length of each load")
      ->check(CLI::Range(0.1, 3600.0));
  app.add_option("--links", settings.links,
                 "The size of generated graphs; erasure and scale also take ten times that")
      ->check(CLI::Range(10'000, 20'000'000));
  app.add_option("--large-links", settings.large_links,
                 "The size of the graph that the part large imports and learns from")
      ->check(CLI::Range(10'000, 2'000'000'000));
  app.add_option("--followers", settings.followers, "A giant's followers")
      ->check(CLI::Range(10'000, 10'000'000));
  app.add_option("--churn", settings.churn_edits, "The adds and removes to watch memory through")
      ->check(CLI::Range(1000, 1'000'000'000));
  app.add_option("--churn-nodes", settings.churn_nodes, "The nodes to create and delete")
      ->check(CLI::Range(4000, 1'000'000'000));
  app.add_flag_callback("--serve-empty-calls", linkrec::ServeEmptyCalls)->group("");
  CLI11_PARSE(app, argc, argv);
  try {
    linkrec::RunSections(files, sections, settings);
  } catch (const std::exception& error) {
    fmt::print(stderr, "benchmark: {}\n", error.what());
    return 1;
  }
}

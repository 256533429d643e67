// Compares the store's packed runs with one RocksDB key a link, on a generated graph.
//
//   key_format_bench [NODES]     (20 links a node; 500,000 nodes by default)
//
// The key-per-link side gets every advantage: sorted keys, no names, and loading only scans it.

#include "core/base/error.h"
#include "core/evaluation/generators.h"
#include "core/storage/records.h"
#include "core/storage/store.h"
#include "rocksdb/db.h"
#include "tests/bench/bench_support.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

constexpr int kSingleWrites = 2000;

struct Figures {
  double write_seconds = 0;
  double load_seconds = 0;
  double megabytes = 0;
  double single_write_microseconds = 0;
};

double Megabytes(const fs::path& folder) {
  double bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return bytes / 1e6;
}

LinkEdit SingleWrite(const Graph& graph, size_t index) {
  const NodeId source = index * 7919 % (graph.node_count() - 1);
  return {source, static_cast<NodeId>(graph.node_count() - 1)};
}

Figures PackedRuns(const Graph& graph) {
  const TempFolder folder;
  Figures figures;
  Catalog catalog{1, {{"g", {1, std::make_shared<Graph>(graph)}}}};
  figures.write_seconds =
      Seconds([&] { Require(Store::Open(folder.path()).value()->Commit({}, catalog).ok()); });
  Require(Store::Open(folder.path()).ok());  // moves what is left in the log to a table
  figures.megabytes = Megabytes(folder.path());

  std::unique_ptr<Store> store;
  figures.load_seconds = Seconds([&] {
    store = Store::Open(folder.path()).value();
    catalog = store->TakeOpenedCatalog();
  });
  for (int i = 0; i < kSingleWrites; ++i) {
    auto edited = std::make_shared<Graph>(*catalog.graphs["g"].graph);
    edited->Apply(std::vector{SingleWrite(graph, i)});
    const Catalog next{catalog.revision + 1, {{"g", {1, edited}}}};
    figures.single_write_microseconds +=
        Seconds([&] { Require(store->Commit(catalog, next).ok()); }) * 1e6 / kSingleWrites;
    catalog = next;
  }
  return figures;
}

Figures KeyPerLink(const Graph& graph) {
  const TempFolder folder;
  const auto open = [&] {
    rocksdb::Options options;
    options.create_if_missing = true;
    options.compression = rocksdb::kLZ4Compression;
    rocksdb::DB* db = nullptr;
    Require(rocksdb::DB::Open(options, folder.path(), &db).ok());
    return std::unique_ptr<rocksdb::DB>(db);
  };
  rocksdb::WriteOptions synced;
  synced.sync = true;

  Figures figures;
  figures.write_seconds = Seconds([&] {
    rocksdb::WriteBatch batch;
    graph.ForEachLink([&](NodeId source, NodeId target, Time) {
      return batch.Put(records::RunKey(records::LinksPrefix(1), source, target), "").ok();
    });
    Require(open()->Write(synced, &batch).ok());
  });
  open();
  figures.megabytes = Megabytes(folder.path());

  std::unique_ptr<rocksdb::DB> db;
  figures.load_seconds = Seconds([&] {
    db = open();
    uint64_t count = 0;
    const std::unique_ptr<rocksdb::Iterator> cursor(db->NewIterator({}));
    for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) ++count;
    Require(count == graph.link_count());
  });
  for (int i = 0; i < kSingleWrites; ++i) {
    const LinkEdit link = SingleWrite(graph, i);
    const std::string key = records::RunKey(records::LinksPrefix(1), link.source, link.target);
    figures.single_write_microseconds +=
        Seconds([&] { Require(db->Put(synced, key, "").ok()); }) * 1e6 / kSingleWrites;
  }
  return figures;
}

void Compare(uint32_t nodes) {
  Batch batch;
  GenerateSocialGraph({.nodes = nodes}, [&](NodeId source, NodeId target) {
    batch.Add(std::to_string(source), std::to_string(target));
  });
  Graph graph;
  graph.Apply(std::move(batch));
  const Figures packed = PackedRuns(graph);
  const Figures plain = KeyPerLink(graph);

  fmt::print("{} nodes, {} links\n{:<22}{:>12}{:>14}{:>8}\n", graph.node_count(),
             graph.link_count(), "", "packed runs", "key per link", "ratio");
  const auto row = [&](const char* name, double Figures::*figure) {
    fmt::print("{:<22}{:>12.2f}{:>14.2f}{:>8.2f}\n", name, packed.*figure, plain.*figure,
               plain.*figure / packed.*figure);
  };
  row("write all, s", &Figures::write_seconds);
  row("open and load, s", &Figures::load_seconds);
  row("on disk, MB", &Figures::megabytes);
  row("one synced write, us", &Figures::single_write_microseconds);
}

}  // namespace
}  // namespace linkrec

int main(int argc, char** argv) { linkrec::Compare(argc > 1 ? std::stoul(argv[1]) : 500'000); }

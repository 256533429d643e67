#include "core/storage/store.h"

#include "core/storage/database.h"
#include "core/storage/records.h"
#include "tests/support/naive_graph.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class StoreTest : public testing::Test {
 protected:
  // Commits each batch of edits as one revision of graph "g", and leaves the folder as a crash
  // would.
  void Fill(const std::vector<std::vector<NamedEdit>>& batches) {
    const TempFolder crashed;
    auto store = Must(Store::Open(folder_.path()));
    Catalog before;
    Graph graph;
    for (const auto& edits : batches) {
      graph.Apply(BatchOf(edits));
      const Catalog after{before.revision + 1, {{"g", {1, std::make_shared<Graph>(graph)}}}};
      ASSERT_OK(store->Commit(before, after));
      before = after;
    }
    fs::copy(folder_.path(), crashed.path(), fs::copy_options::recursive);
    store.reset();
    fs::remove_all(folder_.path());
    fs::copy(crashed.path(), folder_.path(), fs::copy_options::recursive);
  }

  absl::StatusOr<Catalog> Reload() {
    LINKREC_ASSIGN_OR_RETURN(const auto store, Store::Open(folder_.path()));
    return store->TakeOpenedCatalog();
  }

  std::unique_ptr<Database> RawDatabase() {
    return Must(Database::Open(*rocksdb::Env::Default(), folder_.path(), Database::Mode::kWrite));
  }

  std::map<fs::path, std::string> Files() { return ReadFiles(folder_.path()); }

  fs::path LogFile() {
    for (const auto& [path, contents] : Files()) {
      if (path.extension() == ".log" && !contents.empty()) return folder_.path() / path;
    }
    return {};
  }

  TempFolder folder_;
};

// Stores that users hold depend on these bytes.
TEST_F(StoreTest, WritesTheRecordsOfFormatOneAsBefore) {
  Graph stored = GraphOf({{"a", "b", 100}, {"a", "c"}, {"a", "dé", 98}, {"c", "a"}, {"e", "a"}});
  stored.Apply(
      std::vector<RuleEdit>{{RuleKind::kDismissed, "b", "f", 1}, {RuleKind::kHidden, "c"}});
  stored.DeleteNodes({"e"}, Graph::AllAreNeeded);
  ASSERT_OK(Must(Store::Open(folder_.path()))
                ->Commit({}, {1, {{"g", {1, std::make_shared<Graph>(stored)}}}}));
  std::map<std::string, std::string> records;
  const auto db = RawDatabase();
  const std::unique_ptr<rocksdb::Iterator> cursor(db->get()->NewIterator({}));
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
    records[cursor->key().ToString()] = cursor->value().ToString();
  }
  const std::string graph = "g\0\0\0\0\0\0\0\1"s;
  EXPECT_EQ(records, (std::map<std::string, std::string>{
                         {graph + "a", "\1g\0\6\4\6\0\1\0\0"s},
                         {graph + "n\0\0\0\0"s, "\4a\4b\6c\14dé\0\5f"s},
                         {graph + "o\0\0\0\0\0\0\0\1"s, "\7\1\1\xc9\1\0\4"s},
                         {graph + "o\0\0\0\2\0\0\0\0"s, "\2"},
                         {graph + "r\1\0\0\0\1\0\0\0\5"s, "\3\3"},
                         {"r", "\1"},
                         {"s", "\1\1\x9d\xb2\xcb\xa1\xe0\xbe\xfc\xb9\xa0\1\0"s}}));
  EXPECT_EQ(ReadFile(folder_.path() / "FORMAT"), "linkrec store format 2\n");
}

// The image's RocksDB 7.8 reads no later one.
TEST_F(StoreTest, WritesTablesOfFormatFiveWhateverRocksDbPrefers) {
  Fill({{{"a", "b"}}});
  ASSERT_OK(Reload());
  int tables = 0;
  for (const auto& [path, contents] : Files()) {
    if (path.extension() != ".sst") continue;
    ++tables;
    // A table ends with its format version and a magic number of eight bytes.
    EXPECT_EQ(contents.substr(contents.size() - 12, 4), "\5\0\0\0"s);
  }
  EXPECT_GT(tables, 0);
}

TEST_F(StoreTest, RefusesAnUnknownVersionUntouched) {
  Fill({{{"a", "b"}}});
  folder_.Write("FORMAT", "linkrec store format 99\n");
  const auto before = Files();
  EXPECT_THAT(Reload(), FailsSaying("linkrec store format 99"));
  EXPECT_EQ(Files(), before);
}

TEST_F(StoreTest, RefusesAFolderOfOtherFilesUntouched) {
  folder_.Write("notes.txt", "mine");
  EXPECT_THAT(Reload(), FailsSaying("neither empty nor a linkrec store"));
  EXPECT_EQ(Files().size(), 1);
}

TEST_F(StoreTest, DoesNotStartAfreshWhenTheDatabaseIsGone) {
  Fill({{{"a", "b"}}});
  fs::remove_all(folder_.path() / "db");
  EXPECT_THAT(Reload(), FailsSaying("a file is missing"));
}

TEST_F(StoreTest, FinishesAnInterruptedCreation) {
  folder_.Write("FORMAT.new", "linkrec st");
  Fill({{{"a", "b"}}});
  EXPECT_EQ(Must(Reload()).revision, 1);
}

TEST_F(StoreTest, IsPrivateAndOpensOnce) {
  const auto store = Must(Store::Open(folder_.path() / "new"));
  EXPECT_EQ(fs::status(folder_.path() / "new").permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(folder_.path() / "new/db").permissions(), fs::perms::owner_all);
  EXPECT_THAT(Store::Open(folder_.path() / "new"), FailsSaying("another linkrecd"));
}

TEST_F(StoreTest, ReportsMissingAndMalformedRecords) {
  Fill({{{"a", "b"}, {"b", "c"}}});
  ASSERT_TRUE(RawDatabase()
                  ->get()
                  ->Put({}, records::RunKey(records::LinksPrefix(1), 1, 2), "\4\1")
                  .ok());  // names node 3
  EXPECT_THAT(Reload(), FailsSaying("malformed record"));
  ASSERT_TRUE(
      RawDatabase()->get()->Delete({}, records::RunKey(records::LinksPrefix(1), 1, 2)).ok());
  EXPECT_THAT(Reload(), FailsSaying("lacks nodes, links or rules"));
}

TEST_F(StoreTest, DropsATornUnacknowledgedWriteWhole) {
  Fill({{{"a", "b"}}, {{"b", "c"}, {"c", "d"}}});
  RevisionMark(folder_.path()).Write({.revision = 1, .writes = 1});
  std::string log = ReadFile(LogFile());
  log.replace(log.size() - 10, 10, 10, '\0');
  folder_.Write(LogFile(), log);
  const Catalog catalog = Must(Reload());
  EXPECT_EQ(catalog.revision, 1);
  EXPECT_EQ(catalog.graphs.at("g").graph->link_count(), 1);
}

TEST_F(StoreTest, RefusesUntouchedALogThatLostAcknowledgedWrites) {
  Fill({{{"a", "b"}}, {{"b", "c"}}, {{"c", "d"}}});
  const fs::path path = LogFile();
  const std::string log = ReadFile(path);
  // The first record's length, then its contents.
  for (const size_t at : {5, 20}) {
    std::string damaged = log;
    damaged[at] ^= 0x10;
    folder_.Write(path, damaged);
    const auto before = Files();
    EXPECT_THAT(Reload(), FailsSaying("it had reached revision 3"));
    EXPECT_EQ(Files(), before);
  }
  fs::remove(path);
  EXPECT_THAT(Reload(), FailsSaying("it had reached revision 3"));

  folder_.Write(path, log.substr(0, log.size() - 3));
  EXPECT_THAT(Reload(), FailsSaying("unreadable after revision 2"));
  fs::remove(RevisionMark::Path(folder_.path()));
  EXPECT_EQ(Must(Reload()).revision, 2);
}

TEST_F(StoreTest, AnErasedGraphLeavesTheDisk) {
  Fill({{{"secret-name", "b"}}});
  const auto store = Must(Store::Open(folder_.path()));
  ASSERT_OK(store->ChangeModels(1, {.index = "secret-index", .version = 1, .body = "secret-body"}));
  ASSERT_OK(store->Commit(store->TakeOpenedCatalog(), {2, {}}));
  const records::PendingErasure pending = store->pending_erasures().at(1);
  EXPECT_EQ(pending.nodes, 2);
  ASSERT_OK(store->RewriteFiles(1));
  // An erasure that began before the last deletion does not finish it.
  ASSERT_OK(store->FinishErasure(1, {.revision = 1, .nodes = 1}, 77));
  EXPECT_EQ(store->pending_erasures().at(1), (records::PendingErasure{2, 77, 1}));
  ASSERT_OK(store->FinishErasure(1, {2, 77, 1}, 78));
  EXPECT_THAT(store->pending_erasures(), testing::IsEmpty());
  for (const auto& [path, contents] : Files()) {
    EXPECT_EQ(contents.find("secret"), std::string::npos) << path;
  }
}

TEST_F(StoreTest, KeepsModelsOfAnySize) {
  const auto store = Must(Store::Open(folder_.path()));
  const std::string large = std::string(2 * records::kModelPieceBytes, 'x') + "end";
  ASSERT_OK(store->ChangeModels(7, {.index = "one", .version = 1, .body = large}));
  EXPECT_EQ(Must(store->ReadModel(7, 1)), large);
  ASSERT_OK(
      store->ChangeModels(7, {.index = "two", .version = 2, .body = "small", .dropped = {1}}));
  EXPECT_EQ(Must(store->ReadModel(7, 1)), "");
  EXPECT_EQ(Must(store->ReadModel(7, 2)), "small");
  EXPECT_EQ(Must(store->ReadModelIndex(7)), "two");
  EXPECT_EQ(Must(store->ReadModelIndex(8)), "");
}

}  // namespace
}  // namespace linkrec

#include "core/storage/store.h"

#include "core/storage/records.h"
#include "rocksdb/db.h"
#include "tests/support/naive_graph.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class StoreTest : public testing::Test {
 protected:
  // Commits each batch of edits as one revision of graph "g", and closes the store.
  void Fill(const std::vector<std::vector<NamedEdit>>& batches) {
    const auto store = Must(Store::Open(folder_.path()));
    Catalog before;
    Graph graph;
    for (const auto& edits : batches) {
      graph.Apply(BatchOf(edits));
      const Catalog after{before.revision + 1, {{"g", {1, std::make_shared<Graph>(graph)}}}};
      ASSERT_OK(store->Commit(before, after));
      before = after;
    }
  }

  absl::StatusOr<Catalog> Reload() {
    LINKREC_ASSIGN_OR_RETURN(const auto store, Store::Open(folder_.path()));
    return store->Load();
  }

  std::unique_ptr<rocksdb::DB> RawDatabase() {
    rocksdb::DB* db = nullptr;
    EXPECT_TRUE(rocksdb::DB::Open({}, folder_.path() / "db", &db).ok());
    return std::unique_ptr<rocksdb::DB>(db);
  }

  std::map<fs::path, std::string> Files() {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder_.path())) {
      files[entry.path()] = entry.is_regular_file() ? ReadFile(entry.path()) : "";
    }
    return files;
  }

  fs::path LogFile() {
    for (const auto& [path, contents] : Files()) {
      if (path.extension() == ".log" && !contents.empty()) return path;
    }
    return {};
  }

  TempFolder folder_;
};

// Stores that users hold depend on these bytes.
TEST_F(StoreTest, WritesFormatVersionOne) {
  Fill({{{"a", "b", 100}, {"a", "c"}, {"a", "dé", 98}, {"c", "a"}}});
  std::map<std::string, std::string> records;
  const auto db = RawDatabase();
  const std::unique_ptr<rocksdb::Iterator> cursor(db->NewIterator({}));
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
    records[cursor->key().ToString()] = cursor->value().ToString();
  }
  const std::string graph = "g\0\0\0\0\0\0\0\1"s;
  EXPECT_EQ(records,
            (std::map<std::string, std::string>{{graph + "a", "\1g\0\4\4"s},
                                                {graph + "n\0\0\0\0"s, "\1a\1b\1c\3dé"},
                                                {graph + "o\0\0\0\0\0\0\0\1"s, "\7\1\1\xc9\1\0\4"s},
                                                {graph + "o\0\0\0\2\0\0\0\0"s, "\2"},
                                                {"r", "\1"}}));
  EXPECT_EQ(ReadFile(folder_.path() / "FORMAT"), "linkrec store format 1\n");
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
  EXPECT_THAT(Reload(), FailsSaying("cannot open the store"));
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
  ASSERT_TRUE(RawDatabase()->Put({}, records::RunKey(1, 1, 2), "\4\1").ok());  // names node 3
  EXPECT_THAT(Reload(), FailsSaying("malformed record"));
  ASSERT_TRUE(RawDatabase()->Delete({}, records::RunKey(1, 1, 2)).ok());
  EXPECT_THAT(Reload(), FailsSaying("lacks nodes or links"));
}

TEST_F(StoreTest, DropsATornLastWriteWhole) {
  Fill({{{"a", "b"}}, {{"b", "c"}, {"c", "d"}}});
  fs::resize_file(LogFile(), fs::file_size(LogFile()) - 3);
  const Catalog catalog = Must(Reload());
  EXPECT_EQ(catalog.revision, 1);
  EXPECT_EQ(catalog.graphs.at("g").graph->link_count(), 1);
}

TEST_F(StoreTest, ReportsDamageInTheMiddleOfTheLog) {
  Fill({{{"a", "b"}}, {{"b", "c"}}, {{"c", "d"}}});
  std::string log = ReadFile(LogFile());
  log[20] ^= 1;
  folder_.Write(LogFile(), log);
  EXPECT_THAT(Reload(), FailsSaying("the store is damaged"));
}

}  // namespace
}  // namespace linkrec

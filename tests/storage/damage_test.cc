// Whatever happens to one of a closed store's files, opening it gives everything, or fails and
// changes nothing.

#include <random>

#include "core/storage/database.h"
#include "core/storage/store.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/naive_graph.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;
using Files = std::map<fs::path, std::string>;
using testing::HasSubstr;

constexpr GraphKey kMain = 1;

// All of a catalog, in a form that does not depend on the store's own checksum.
std::string TextOf(const Catalog& catalog) {
  std::string text =
      fmt::format("{} {} {}\n", catalog.revision, catalog.log.identity, catalog.log.position);
  for (const auto& [name, entry] : catalog.graphs) {
    const Graph& graph = *entry.graph;
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      text += fmt::format("{} {} {} {}\n", name, graph.Name(node), graph.IsHidden(node),
                          graph.rules(RuleKind::kBlocked).From(node).size());
    }
    graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
      text += fmt::format("{} {} {}\n", source, target, time);
      return true;
    });
  }
  return text;
}

// Makes the store look like one of a version that keeps no checksum.
absl::Status ForgetChecksum(const Database& db) {
  return StatusOf(db->Delete({}, records::kChecksumKey));
}

class DamageTest : public testing::Test {
 protected:
  // Writes a replica's store whose history lies in several tables and a log. Some steps change no
  // count, and some only the models.
  void SetUp() override {
    std::mt19937 random(5);
    store_ = Must(Store::Open(folder_.path()));
    Change("main", [&](Graph& graph) { graph.Apply(BatchOf(RandomEdits(random, 300, 80, 0))); });
    StoreModel(1);
    ASSERT_OK(store_->Verify());  // which moves the log to tables
    StoreModel(2);
    ASSERT_OK(store_->Verify());
    Change("main", [](Graph& graph) {
      graph.Apply(std::vector<RuleEdit>{{RuleKind::kHidden, "n1"}});
    });
    ASSERT_OK(store_->Verify());
    Change("other", [](Graph& graph) { graph.Apply(BatchOf({{"a", "b"}})); });
    Change("other", [](Graph& graph) {
      graph.Apply(std::vector<RuleEdit>{{RuleKind::kBlocked, "a", "c"}});
    });
    killed_ = ReadFiles(folder_.path());
    store_.reset();
    stopped_ = ReadFiles(folder_.path());
  }

  void Change(const std::string& name, const std::function<void(Graph&)>& edit) {
    Catalog after = catalog_;
    after.log = {.identity = "log", .position = ++after.revision};
    CatalogEntry& entry = after.graphs[name];
    if (entry.graph == nullptr) entry = {after.revision, std::make_shared<Graph>()};
    const auto graph = std::make_shared<Graph>(*entry.graph);
    edit(*graph);
    entry.graph = graph;
    ASSERT_OK(store_->Commit(catalog_, after));
    catalog_ = after;
  }

  void StoreModel(uint64_t version) {
    const std::string name = std::to_string(version);
    ASSERT_OK(store_->ChangeModels(kMain, {"index " + name, version, "body " + name}));
  }

  void Lay(const Files& files) const {
    fs::remove_all(folder_.path());
    fs::create_directories(folder_.path() / "db");
    for (const auto& [path, contents] : files) {
      if (path != "db") folder_.Write(path, contents);
    }
  }

  // Returns the refusal, if there is one.
  absl::Status ExpectAllOrNothing(const Files& files, rocksdb::Env* env = nullptr) {
    Lay(files);
    const absl::Status checked = Store::OpenToRead(folder_.path()).status();
    const auto store = Store::Open(folder_.path(), env);
    EXPECT_TRUE(env != nullptr || checked.ok() == store.ok()) << checked << store.status();
    if (!store.ok()) {
      EXPECT_TRUE(env != nullptr || ReadFiles(folder_.path()) == files) << store.status();
      return store.status();
    }
    EXPECT_TRUE(TextOf((*store)->TakeOpenedCatalog()) == TextOf(catalog_));
    // Damage to a model must be noticed, but the graphs are served without it.
    for (const auto& [read, expected] : {std::pair((*store)->ReadModelIndex(kMain), "index 2"),
                                         {(*store)->ReadModel(kMain, 1), "body 1"},
                                         {(*store)->ReadModel(kMain, 2), "body 2"}}) {
      EXPECT_EQ(read.value_or(expected), expected);
    }
    return absl::OkStatus();
  }

  // Cuts and flips a small file at every byte, and a larger one here and there.
  void HarmEveryFile(const Files& sound) {
    ASSERT_OK(ExpectAllOrNothing(sound));
    for (const auto& [path, contents] : sound) {
      if (path == "db") continue;
      const std::string name = path.filename();
      const bool is_manifest = name.starts_with("MANIFEST");
      const auto attempt = [&](const std::string& harm, const std::optional<std::string>& bytes) {
        SCOPED_TRACE(fmt::format("{} {}", harm, name));
        Files files = sound;
        files.erase(path);
        if (bytes) files[path] = *bytes;
        const std::string refusal(ExpectAllOrNothing(files).message());
        if (refusal.empty()) return;
        const std::string cause = is_manifest                  ? "MANIFEST"
                                  : name.ends_with(".log")     ? "db/*.log"
                                  : name == "CURRENT" && bytes ? "CURRENT|MANIFEST"
                                                               : name;
        EXPECT_TRUE(refusal.find(cause) != std::string::npos ||
                    testing::Value(refusal, testing::ContainsRegex(cause)))
            << refusal;
        EXPECT_THAT(refusal, testing::ContainsRegex("restore|use the version"));
      };
      attempt("remove", std::nullopt);
      const size_t places = is_manifest ? contents.size() : name.starts_with("OPTIONS") ? 2 : 12;
      for (size_t place = 0; place < std::min(places, contents.size()) && !HasFailure(); ++place) {
        const size_t at =
            contents.size() - 1 - place * contents.size() / std::min(places, contents.size());
        attempt(fmt::format("cut at {}", at), contents.substr(0, at));
        std::string flipped = contents;
        flipped[at] ^= 1 << place % 8;
        attempt(fmt::format("flip at {}", at), flipped);
      }
    }
  }

  static std::string& Manifest(Files& files) {
    return files.at("db/" + files.at("db/CURRENT").substr(0, files.at("db/CURRENT").size() - 1));
  }

  TempFolder folder_;
  std::unique_ptr<Store> store_;
  Catalog catalog_;
  Files killed_;
  Files stopped_;
};

TEST_F(DamageTest, AfterAKill) { HarmEveryFile(killed_); }

TEST_F(DamageTest, AfterACleanStop) { HarmEveryFile(stopped_); }

TEST_F(DamageTest, ACutManifestIsNoticedWithoutTheRevisionFileToo) {
  for (Files files : {killed_, stopped_}) {
    files.erase("REVISION");
    Manifest(files).resize(Manifest(files).size() - 20);
    EXPECT_THAT(ExpectAllOrNothing(files), FailsSaying("MANIFEST"));
  }
}

TEST_F(DamageTest, ALostTableIsNoticedEvenIfItIsGoneAndChangedNoCount) {
  Files files = killed_;
  Manifest(files).resize(Manifest(files).size() - 20);
  const auto is_table = [](const auto& file) { return file.first.extension() == ".sst"; };
  files.erase(std::find_if(files.rbegin(), files.rend(), is_table)->first);
  EXPECT_THAT(ExpectAllOrNothing(files), FailsSaying("do not match the checksum"));
}

TEST_F(DamageTest, AStoreWithoutAChecksumDoesNotLoseAGraphToACutManifest) {
  fs::remove_all(folder_.path());
  catalog_ = {};
  store_ = Must(Store::Open(folder_.path()));
  Change("main", [](Graph& graph) { graph.Apply(BatchOf({{"a", "b"}})); });
  ASSERT_OK(store_->WithDatabase(ForgetChecksum));
  ASSERT_OK(store_->Verify());
  Change("other", [](Graph& graph) { graph.Apply(BatchOf({{"c", "d"}})); });
  ASSERT_OK(store_->WithDatabase(ForgetChecksum));
  Files files = ReadFiles(folder_.path());
  store_.reset();
  Manifest(files).resize(Manifest(files).size() - 20);
  EXPECT_THAT(ExpectAllOrNothing(files), FailsSaying("MANIFEST"));
}

TEST_F(DamageTest, TheTableOfAFlushThatWasInterruptedIsNoDamage) {
  Files files = killed_;
  for (const auto& [path, contents] : stopped_) {
    if (path.extension() == ".sst") files[path] = contents;
  }
  ASSERT_GT(files.size(), killed_.size());
  EXPECT_OK(ExpectAllOrNothing(files));
}

TEST_F(DamageTest, TablesThatAnErasureHadYetToDeleteAreNoDamage) {
  for (const bool with_checksum : {true, false}) {
    Lay(stopped_);
    store_ = Must(Store::Open(folder_.path()));
    const Catalog before = store_->TakeOpenedCatalog();
    catalog_ = before;
    const GraphKey deleted = catalog_.graphs.extract("other").mapped().key;
    ASSERT_OK(store_->Commit(before, {++catalog_.revision, catalog_.graphs, catalog_.log}));
    if (!with_checksum) {
      ASSERT_OK(store_->WithDatabase(ForgetChecksum));
    }
    ASSERT_OK(store_->RewriteFiles(deleted));
    store_.reset();
    Files files = ReadFiles(folder_.path());
    const size_t count = files.size();
    for (const auto& file : stopped_) {
      if (file.first.extension() == ".sst") files.insert(file);
    }
    ASSERT_GT(files.size(), count);
    EXPECT_OK(ExpectAllOrNothing(files));
  }
}

TEST_F(DamageTest, TheRevisionOfAVersionThatWritesOnlyTheFirstLineCounts) {
  Files files = stopped_;
  files.at("REVISION").replace(0, 20, fmt::format("{:020}", catalog_.revision + 2));
  EXPECT_THAT(ExpectAllOrNothing(files), FailsSaying("it had reached revision 6"));
}

TEST_F(DamageTest, AReadErrorThatPassesIsNeitherDamageNorTakenForAnAnswer) {
  FaultyDisk disk;
  for (const char* part : {"", "db", "CURRENT", "MANIFEST", ".log", ".sst", "FORMAT"}) {
    for (int count = 1; count < 5; ++count) {
      SCOPED_TRACE(fmt::format("{} reads of {}", count, part));
      disk.FailReads(part, count, EIO);
      const absl::Status refusal = ExpectAllOrNothing(killed_, disk.env());
      EXPECT_TRUE(refusal.ok() || testing::Value(MessageOf(refusal), HasSubstr("Input/output")))
          << refusal;
      EXPECT_FALSE(absl::IsDataLoss(refusal)) << refusal;
      EXPECT_EQ(TextOf(Must(Store::Open(folder_.path()))->TakeOpenedCatalog()), TextOf(catalog_));
    }
  }
}

TEST_F(DamageTest, ARebuildThatStopsAtAnyStepLeavesAWholeStore) {
  FaultyDisk disk;
  bool finished = false;
  for (int renames = 0; !finished && !HasFailure(); ++renames) {
    SCOPED_TRACE(renames);
    Lay(stopped_);
    store_ = Must(Store::Open(folder_.path(), disk.env()));
    disk.FailRenamesAfter(renames);
    finished = store_->Rebuild([&](Store& empty) { return empty.Commit({}, catalog_); }).ok();
    store_.reset();
    disk.FailRenamesAfter(FaultyDisk::kPlenty);
    EXPECT_EQ(TextOf(Must(Store::OpenToRead(folder_.path()))->TakeOpenedCatalog()),
              TextOf(catalog_));
    EXPECT_EQ(TextOf(Must(Store::Open(folder_.path()))->TakeOpenedCatalog()), TextOf(catalog_));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path()), {}), 3);
  }
}

}  // namespace
}  // namespace linkrec

// A full disk, power cuts in the middle of work, damaged files, and backups.

#include <atomic>
#include <fstream>
#include <random>

#include "core/engine/standalone.h"
#include "core/engine/store_check.h"
#include "core/storage/backups.h"
#include "tests/engine/engine_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

class FaultsTest : public EngineFixture {
 protected:
  absl::Status TrainOrfp(const std::string& graph = "g") {
    TrainingPlan plan{.orfp_only = true};
    plan.orfp.set_sweeps(2);
    LINKREC_ASSIGN_OR_RETURN(const uint64_t job, engine_->keeper().StartTraining(graph, plan));
    return engine_->keeper().jobs().Watch(job, [](const v1::Job&) { return true; });
  }

  absl::StatusOr<BackupInfo> BackUp(const Backups& backups, uint32_t kept) {
    return engine_->BackUp(backups, kept, {});
  }

  // A batch that links `source` to that many nodes.
  static std::vector<NamedEdit> Star(const std::string& source, int links) {
    std::vector<NamedEdit> edits(links, {source});
    for (int i = 0; i < links; ++i) edits[i].target = "target-" + std::to_string(i);
    return edits;
  }

  uint32_t Links(const std::string& source) {
    const View view = Pin();
    const NodeId node = view.graph->Find(source);
    return node == kNoNode ? 0 : view.graph->OutDegree(node);
  }

  static fs::path LargestTable(const fs::path& folder) {
    fs::path largest;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.path().extension() != ".sst") continue;
      if (largest.empty() || entry.file_size() > fs::file_size(largest)) largest = entry.path();
    }
    return largest;
  }

  static void FlipBits(const fs::path& path) {
    std::string bytes = ReadFile(path);
    bytes[bytes.size() / 4] ^= 0x55;
    std::ofstream(path, std::ios::binary) << bytes;
  }
};

TEST_F(FaultsTest, AFullDiskRefusesWritesServesReadsAndRecoversByItself) {
  ASSERT_OK(Edit(Star("first", 5)));
  for (const uint64_t room : {0, 10, 100}) {
    const std::string source = "in-" + std::to_string(room);
    disk_.SetRoom(room);
    EXPECT_THAT(Edit(Star(source, 200)), FailsWith("DISK_FULL", "full"));
    EXPECT_THAT(Edit({{"a", "b"}}), FailsWith("DISK_FULL", "full"));
    EXPECT_EQ(Links("first"), 5);
    disk_.SetRoom(FaultyDisk::kPlenty);
    ASSERT_TRUE(Eventually([&] { return engine_->WriteFailure().ok(); }));
    EXPECT_THAT(Links(source), testing::AnyOf(0, 200));
    ASSERT_OK(Edit(Star(source, 200)));
    CutThePower();
    EXPECT_EQ(Links(source), 200);
  }
}

TEST_F(FaultsTest, AWriteWhoseSyncFoundTheDiskFullEndsUpTheSameInMemoryAndOnDisk) {
  ASSERT_OK(Edit(Star("first", 5)));
  disk_.FailSyncs(true, /*as_full=*/true);
  EXPECT_THAT(Edit(Star("doubted", 50)), FailsWith("DISK_FULL", "full"));
  disk_.FailSyncs(false);
  ASSERT_TRUE(Eventually([&] { return Edit(Star("later", 7)).ok(); }));
  const uint32_t doubted = Links("doubted");
  CutThePower();
  EXPECT_EQ(Links("doubted"), doubted);
  EXPECT_EQ(Links("later"), 7);
}

TEST_F(FaultsTest, AStoreOnAFullDiskOpensForReading) {
  ASSERT_OK(Edit(Star("first", 5)));
  disk_.SetRoom(0);
  Reopen();
  EXPECT_EQ(Links("first"), 5);
  EXPECT_THAT(Edit({{"a", "b"}}), FailsWith("DISK_FULL", "full"));
  disk_.SetRoom(FaultyDisk::kPlenty);
  EXPECT_TRUE(Eventually([&] { return Edit({{"a", "b"}}).ok(); }));
}

TEST_F(FaultsTest, ABatchTooLargeForTheDiskDoesNotStopSmallOnes) {
  disk_.SetRoom(1 << 20);
  EXPECT_THAT(Edit(Star("large", 50'000)), FailsWith("DISK_FULL", "1.0 MB free"));
  EXPECT_EQ(Must(Edit(Star("small", 5))).revision, 1);
}

TEST_F(FaultsTest, PowerCutsInTheMiddleOfWorkLoseNothingAcknowledgedAndSplitNothing) {
  ASSERT_OK(Edit(PlantedLinks({.nodes = 50, .links = 200}), "learning"));
  ASSERT_OK(Edit(Star("first", 1)));
  for (int round = 0; round < 25 && !HasFailure(); ++round) {
    const auto name = [&](const char* kind, int number) {
      return fmt::format("{}-{}-{}", kind, round, number);
    };
    int kept = 0;
    int deleted = 0;
    uint64_t version = 0;
    disk_.FailSyncsAfter(1 + 3 * round);
    {
      const std::jthread writer([&] {
        while (kept < 100 && Edit(Star(name("kept", kept), 600)).ok()) ++kept;
      });
      const std::jthread deleter([&] {
        while (Edit(Star(name("gone", deleted), 9)).ok() &&
               DeleteAndErase(name("gone", deleted)).ok())
          ++deleted;
      });
      while (TrainOrfp("learning").ok())
        version = Pin("learning").models.for_orfp->info().version();
    }
    CutThePower();
    for (int i = 0; i < kept; ++i) EXPECT_EQ(Links(name("kept", i)), 600);
    EXPECT_THAT(Links(name("kept", kept)), testing::AnyOf(0, 600));
    for (int i = 0; i < deleted; ++i) EXPECT_EQ(Links(name("gone", i)), 0);
    EXPECT_THAT(Links(name("gone", deleted)), testing::AnyOf(0, 9));
    if (version > 0) {
      EXPECT_GE(Pin("learning").models.for_orfp->info().version(), version);
    }
  }
}

TEST_F(FaultsTest, ADamagedGraphIsReportedAndNotServed) {
  ASSERT_OK(Edit(PlantedLinks()));
  engine_.reset();
  FlipBits(LargestTable(folder_.path()));
  EXPECT_THAT(CheckStore(folder_.path()), FailsSaying("the store is damaged"));
  EXPECT_THAT(Engine::Open({.data = folder_.path()}), FailsSaying("the store is damaged"));
}

TEST_F(FaultsTest, AModelsDamagedFileIsDroppedAndTheModelTrainedAgain) {
  ASSERT_OK(Edit(Star("hub", 1000)));
  ASSERT_OK(TrainOrfp());
  engine_.reset();
  FlipBits(LargestTable(folder_.path()));
  EXPECT_THAT(Must(CheckStore(folder_.path())).damaged_models, testing::SizeIs(1));

  engine_ = Must(Engine::Open({.data = folder_.path(), .models = {.auto_train = true}}));
  EXPECT_EQ(Links("hub"), 1000);
  ASSERT_TRUE(Eventually([&] { return Pin().models.for_auto != nullptr; }));
  // This rewrites all files.
  EXPECT_OK(DeleteAndErase("target-1"));
  engine_.reset();
  EXPECT_THAT(Must(CheckStore(folder_.path())).damaged_models, testing::IsEmpty());
}

TEST_F(FaultsTest, BackupsUnderWritesAreWholeAndOnlyTheNewestAreKept) {
  const TempFolder elsewhere;
  const Backups backups(elsewhere.path() / "backups");
  {
    const std::jthread writer([&](const std::stop_token& stop) {
      for (int i = 0; !stop.stop_requested(); ++i) EXPECT_OK(Edit(Star(std::to_string(i), 30)));
    });
    ASSERT_TRUE(Eventually([&] { return engine_->catalog()->revision > 0; }));
    for (int i = 0; i < 3; ++i) ASSERT_OK(BackUp(backups, 2));
  }
  ASSERT_THAT(Must(backups.List()), testing::ElementsAre(testing::Field(&BackupInfo::id, 2),
                                                         testing::Field(&BackupInfo::id, 3)));
  const auto check = [](const fs::path& folder) { return CheckStore(folder).status(); };
  const BackupInfo backup = Must(backups.Restore(0, elsewhere.path() / "data", false, check));
  const View restored =
      Must(Must(Engine::Open({.data = elsewhere.path() / "data"}))->Pin("g", backup.revision));
  EXPECT_EQ(restored.graph->link_count(), 30 * restored.revision);
}

TEST_F(FaultsTest, ADamagedBackupIsNoticedAndReplacesNothing) {
  ASSERT_OK(Edit(PlantedLinks()));
  Reopen();
  const TempFolder elsewhere;
  const Backups backups(elsewhere.path());
  ASSERT_OK(BackUp(backups, 5));
  FlipBits(LargestTable(elsewhere.path()));
  EXPECT_THAT(BackUp(backups, 5), FailsWith("BACKUP_FAILED", "verify"));

  ASSERT_OK(Edit(Star("later", 3)));
  engine_.reset();
  const auto check = [](const fs::path& folder) { return CheckStore(folder).status(); };
  EXPECT_THAT(backups.Restore(0, folder_.path(), true, check), FailsSaying("checksum"));
  Reopen();
  EXPECT_EQ(Links("later"), 3);
}

TEST_F(FaultsTest, AnEmptyStoreDoesNotPushOutGoodBackups) {
  const TempFolder elsewhere;
  const Backups backups(elsewhere.path() / "backups");
  ASSERT_OK(Edit(Star("first", 3)));
  ASSERT_OK(BackUp(backups, 1));
  engine_ = Must(Engine::Open({.data = elsewhere.path() / "empty"}));
  ASSERT_OK(BackUp(backups, 1));
  engine_.reset();
  EXPECT_EQ(Must(backups.List()).at(0).id, 1);
}

// A store with links, rules and a model, whose files go bad while it is open.
class RotTest : public FaultsTest {
 protected:
  void SetUp() override {
    ASSERT_OK(Edit(PlantedLinks()));
    ASSERT_OK(engine_->Write(
        EditRulesCommand("g", {{RuleKind::kBlocked, "n1", "n2"}, {RuleKind::kHidden, "n3"}})));
    ASSERT_OK(TrainOrfp());
    links_ = Pin().graph->link_count();
    Reopen();
  }

  void ExpectWhole(const fs::path& folder) const {
    EXPECT_THAT(Must(CheckStore(folder)).damaged_models, testing::IsEmpty());
    const View view = Must(Must(Engine::Open({.data = folder}))->Pin("g"));
    EXPECT_EQ(view.graph->link_count(), links_);
    EXPECT_EQ(view.graph->rules(RuleKind::kBlocked).size(), 1);
    EXPECT_TRUE(view.graph->IsHidden(view.graph->Find("n3")));
    EXPECT_NE(view.models.for_orfp, nullptr);
  }

  void RotTables() {
    for (const auto& [path, contents] : ReadFiles(folder_.path())) {
      if (path.extension() == ".sst") FlipBits(folder_.path() / path);
    }
  }

  uint64_t links_ = 0;
};

TEST_F(RotTest, AStopRewritesWhicheverFileWasCutFlippedOrRemoved) {
  for (const char* kind : {".sst", "MANIFEST", "CURRENT", "FORMAT"}) {
    for (const std::string harm : {"cut", "flip", "remove"}) {
      SCOPED_TRACE(fmt::format("{} {}", harm, kind));
      for (const auto& [path, contents] : ReadFiles(folder_.path())) {
        if (path.string().find(kind) == std::string::npos) continue;
        const fs::path file = folder_.path() / path;
        if (harm == "cut") fs::resize_file(file, contents.size() / 2);
        if (harm == "flip") FlipBits(file);
        if (harm == "remove") fs::remove(file);
      }
      engine_.reset();
      ExpectWhole(folder_.path());
      Reopen();
    }
  }
}

TEST_F(RotTest, TheRegularCheckFindsItAndWritesGoOnInANewStore) {
  std::atomic<bool> rebuilt = false;
  const auto log = [&](Severity, const std::string& line) {
    if (line.find("has been written anew") != std::string::npos) rebuilt = true;
  };
  engine_.reset();
  engine_ = Must(Engine::Open({.data = folder_.path(),
                               .env = disk_.env(),
                               .models = {.log = log},
                               .verify_interval = std::chrono::milliseconds(1)}));
  FlipBits(LargestTable(folder_.path()));
  ASSERT_TRUE(Eventually([&] { return rebuilt.load(); }));
  ASSERT_OK(Edit(Star("later", 3)));
  links_ += 3;
  CutThePower();
  engine_.reset();
  ExpectWhole(folder_.path());
}

TEST_F(RotTest, WithoutRoomForANewStoreABackupSavesWhatIsInMemory) {
  RotTables();
  disk_.SetRoom(0);
  const TempFolder elsewhere;
  const Backups backups(elsewhere.path() / "backups");
  ASSERT_OK(BackUp(backups, 1));
  EXPECT_THAT(Edit({{"a", "b"}}), FailsWith("STORAGE_FAILED", "do not stop it"));
  const auto check = [](const fs::path& folder) { return CheckStore(folder).status(); };
  ASSERT_OK(backups.Restore(0, elsewhere.path() / "data", false, check));
  ExpectWhole(elsewhere.path() / "data");

  disk_.SetRoom(FaultyDisk::kPlenty);
  EXPECT_TRUE(Eventually([&] { return Edit({{"a", "b"}}).ok(); }));
}

TEST_F(RotTest, ADeletionThatMeetsItIsStillErased) {
  ASSERT_OK(Edit({{"leaver", "n1"}}));
  RotTables();
  EXPECT_THAT(DeleteAndErase("leaver"), FailsSaying("the store is damaged"));
  ASSERT_TRUE(Eventually([&] { return engine_->WriteFailure().ok(); }));
  engine_.reset();
  for (const auto& [path, contents] : ReadFiles(folder_.path()))
    EXPECT_EQ(contents.find("leaver"), std::string::npos) << path;
  ExpectWhole(folder_.path());
}

TEST_F(RotTest, AStoreThatHasTakenThePlaceOfItsFolderIsLeftAlone) {
  const TempFolder elsewhere;
  ASSERT_OK(
      Must(Engine::Open({.data = elsewhere.path() / "other"}))->Write(CreateGraphCommand("new")));
  fs::rename(folder_.path(), elsewhere.path() / "moved");
  fs::rename(elsewhere.path() / "other", folder_.path());
  const auto before = ReadFiles(folder_.path());
  const Backups backups(elsewhere.path() / "backups");
  ASSERT_OK(BackUp(backups, 1));
  EXPECT_THAT(Edit({{"a", "b"}}), FailsSaying("moved, deleted or replaced"));
  engine_.reset();
  EXPECT_TRUE(ReadFiles(folder_.path()) == before);
  ExpectWhole(elsewhere.path() / "moved");
}

TEST_F(RotTest, VerifyingBesideDeletionsFindsNothing) {
  engine_.reset();
  std::atomic<int> errors = 0;
  const auto log = [&](Severity severity, const std::string&) {
    errors += severity == Severity::kError ? 1 : 0;
  };
  engine_ = Must(Engine::Open({.data = folder_.path(), .models = {.log = log}}));
  const TempFolder elsewhere;
  {
    const std::jthread backer([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) EXPECT_OK(BackUp(Backups(elsewhere.path()), 1));
    });
    for (int node = 10; node < 110 && !HasFailure(); ++node)
      EXPECT_OK(DeleteAndErase("n" + std::to_string(node)));
  }
  engine_.reset();
  EXPECT_EQ(errors, 0);
}

TEST_F(RotTest, AReadErrorThatPassesCostsNoModel) {
  disk_.FailReads(".sst", FaultyDisk::kPlenty, EMFILE);
  EXPECT_THAT(DeleteAndErase("n399"), FailsSaying("Too many open files"));
  links_ = Pin().graph->link_count();
  disk_.FailReads("", 0, 0);
  engine_.reset();
  ExpectWhole(folder_.path());
}

TEST_F(RotTest, ModelsThatCannotBeReadForAWhileAreLoadedLater) {
  engine_.reset();
  const auto store_ready = [&](const EngineParts& state) -> std::unique_ptr<Sequencer> {
    disk_.FailReads(".sst", FaultyDisk::kPlenty, EIO);
    EXPECT_THAT(state.shelf.LoadAll([] { return absl::OkStatus(); }).value(),
                testing::Contains(testing::HasSubstr("until they can be read")));
    disk_.FailReads("", 0, 0);
    return std::make_unique<Standalone>(state);
  };
  engine_ = Must(
      Engine::Open({.data = folder_.path(), .env = disk_.env(), .make_sequencer = store_ready}));
  EXPECT_TRUE(Eventually([&] { return !engine_->keeper().shelf().IsPostponed(Pin().key); }));
  ASSERT_OK(TrainOrfp());
  EXPECT_EQ(engine_->keeper().shelf().Get(Pin().key)->index.models_size(), 2);
  engine_.reset();
  ExpectWhole(folder_.path());
}

}  // namespace
}  // namespace linkrec

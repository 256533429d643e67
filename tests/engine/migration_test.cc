// Opens what earlier versions have stored: the kept store of format 1, and models of other
// features.

#include "core/base/bytes.h"
#include "core/models/model_codec.h"
#include "core/models/model_records.h"
#include "core/recommend/answerer.h"
#include "core/storage/format.h"
#include "google/protobuf/text_format.h"
#include "linkrec/internal/model.pb.h"
#include "tests/engine/engine_fixture.h"
#include "tests/support/eventually.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

class MigrationTest : public EngineFixture {
 protected:
  MigrationTest() { LayFormat1(); }

  void LayFormat1() {
    engine_.reset();
    fs::remove_all(folder_.path());
    fs::copy(LINKREC_SOURCE "/tests/e2e/stores/format-1/data", folder_.path(),
             fs::copy_options::recursive);
  }

  // Any write migrates a store.
  static absl::Status Migrate(Store& store) {
    const Catalog catalog = store.TakeOpenedCatalog();
    return store.Commit(catalog, catalog);
  }

  void ExpectWhole() {
    const View view = Pin("default");
    EXPECT_EQ(view.graph->member_count(), 699);
    EXPECT_EQ(view.graph->link_count(), 7751);
    EXPECT_NE(view.graph->Find("é"), kNoNode);
    ASSERT_NE(view.models.for_auto, nullptr);
    EXPECT_NE(view.models.for_auto->ranker(), nullptr);
    ASSERT_OK(Edit({{"a", "b"}}));
    EXPECT_EQ(ReadFile(folder_.path() / "FORMAT"),
              fmt::format("linkrec store format {}\n", kStoreFormat));
  }

  // Stores the kept model again, after `change` has been made to its ranker.
  void ChangeRanker(absl::FunctionRef<void(internal::ModelHead::Ranker&)> change) {
    engine_.reset();
    const std::unique_ptr<Store> store = Must(Store::Open(folder_.path()));
    const GraphKey key = store->TakeOpenedCatalog().graphs.at("default").key;
    const LearnedModel model = Must(ReadModel(*store, key, 1));
    const std::string bytes = EncodeModel(model.orfp, model.ranker.get());
    ByteReader reader(bytes);
    std::string changed(reader.Take(1));
    internal::ModelHead head;
    ASSERT_TRUE(head.ParseFromString(std::string(reader.String())));
    change(*head.mutable_ranker());
    PutString(changed, head.SerializeAsString());
    changed += reader.Take(reader.remaining());
    ASSERT_OK(store->ChangeModels(key, {Must(store->ReadModelIndex(key)), 1, changed}));
  }

  Network ServedNetwork() {
    Reopen();
    return Pin("default").models.for_auto->ranker()->network;
  }
};

TEST_F(MigrationTest, APowerCutAtAnyStepLeavesAStoreThatMigratesAgain) {
  for (const bool fails_renames : {false, true}) {
    bool finished = false;
    for (int step = 0; !finished && !HasFailure(); ++step) {
      LayFormat1();
      FaultyDisk disk;
      fails_renames ? disk.FailRenamesAfter(step) : disk.FailSyncsAfter(step);
      {
        const auto store = Store::Open(folder_.path(), disk.env());
        finished = store.ok() && Migrate(**store).ok();
        disk.FailSyncs(true);
      }
      EXPECT_TRUE(step > 0 || !finished);
      disk.DropUnsynced();
      Reopen();
      ExpectWhole();
    }
  }
}

TEST_F(MigrationTest, AStartThatWritesNothingLeavesTheStoreToTheEarlierVersion) {
  ASSERT_OK(Store::Open(folder_.path()));
  EXPECT_EQ(ReadFile(folder_.path() / "FORMAT"), "linkrec store format 1\n");
}

TEST_F(MigrationTest, OnAFullDiskTheOldStoreIsServedAndMigratedOnceThereIsRoom) {
  disk_.SetRoom(0);
  Reopen();
  EXPECT_EQ(Pin("default").graph->link_count(), 7751);
  EXPECT_EQ(ReadFile(folder_.path() / "FORMAT"), "linkrec store format 1\n");
  disk_.SetRoom(FaultyDisk::kPlenty);
  ASSERT_TRUE(Eventually([&] { return engine_->WriteFailure().ok(); }));
  ExpectWhole();
}

TEST_F(MigrationTest, TheNumberOfANodeThatWasDeletedBeforeIsFreed) {
  Reopen();
  const size_t numbers = Pin("default").graph->node_count();
  ASSERT_TRUE(Eventually([&] {
    const View view = Pin("default");
    for (NodeId node = 0; node < numbers; ++node) {
      if (view.graph->names().Flags(node) == NameTable::kFree) return true;
    }
    return false;
  }));
  ASSERT_OK(Edit({{"newcomer", "1"}}, "default"));
  EXPECT_EQ(Pin("default").graph->node_count(), numbers);
}

TEST_F(MigrationTest, FeaturesAreFoundByNameAndOneThatIsNewIsIgnored) {
  const Network original = ServedNetwork();
  ChangeRanker([](internal::ModelHead::Ranker& ranker) {
    std::ranges::reverse(*ranker.mutable_features());
    ranker.mutable_features()->RemoveLast();
  });
  const Network network = ServedNetwork();
  const int others = FeatureCount() - 1;
  EXPECT_NE(original.scale[0], 0);
  EXPECT_EQ(network.scale[0], 0);
  EXPECT_TRUE(network.scale.tail(others) == original.scale.tail(others));
  EXPECT_TRUE(network.parts[Network::kFirst].rightCols(others) ==
              original.parts[Network::kFirst].rightCols(others));
}

TEST_F(MigrationTest, ARankerWhoseFeatureIsGoneGivesWayToAFormulaAndIsTrainedAgain) {
  ChangeRanker(
      [](internal::ModelHead::Ranker& ranker) { ranker.mutable_features(0)->set_name("gone"); });
  Reopen();
  const ServedModels models = Pin("default").models;
  EXPECT_EQ(RowOf(Must(Answerer::Choose(models, Scorer::kAuto)).scorer).kind,
            ScorerKind::kClosedForm);
  EXPECT_THAT(Answerer::Choose(models, Scorer::kRanker), FailsWith("MODEL_NOT_FOUND", "train"));
  EXPECT_OK(Answerer::Choose(models, Scorer::kOrfp));

  engine_.reset();
  engine_ = Must(Engine::Open({.data = folder_.path(), .models = {.auto_train = true}}));
  ASSERT_TRUE(Eventually([&] { return Pin("default").models.for_auto->info().version() == 2; }));
  EXPECT_FALSE(Pin("default").models.for_auto->is_outdated());
}

// Sets every field, also of the messages inside, to a value that is not its default.
void FillEveryField(google::protobuf::Message& message) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& fields = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field* field = message.GetDescriptor()->field(i);
    if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
      FillEveryField(field->is_repeated() ? *fields.AddMessage(&message, field)
                                          : *fields.MutableMessage(&message, field));
    } else {
      const int value = field->cpp_type() == Field::CPPTYPE_ENUM ? 1 + i % 2 : 1 + i;
      ASSERT_TRUE(google::protobuf::TextFormat::ParseFieldValueFromString(std::to_string(value),
                                                                          field, &message));
    }
  }
}

TEST(ModelRecords, KeepEveryFieldThatTheApiShows) {
  v1::ModelIndex index;
  FillEveryField(index);
  EXPECT_EQ(Must(DecodeModelIndex(EncodeModelIndex(index))).DebugString(), index.DebugString());
  EXPECT_NE(EncodeModelIndex(index), index.SerializeAsString());
}

TEST_F(MigrationTest, AFormulaThatThisVersionLacksGivesWayToPi) {
  const std::unique_ptr<Store> store = Must(Store::Open(folder_.path()));
  const GraphKey key = store->TakeOpenedCatalog().graphs.at("default").key;
  internal::ModelRecord record = RecordOf(Must(ReadModelIndex(*store, key)).models(0));
  record.mutable_ranker()->set_scorer("SCORER_OF_A_LATER_VERSION");
  record.mutable_ranker()->set_best_closed_form("SCORER_OF_A_LATER_VERSION");
  const LiveModel model(InfoOf(record), {Must(ReadModel(*store, key, 1)).orfp});
  EXPECT_TRUE(model.is_outdated());
  EXPECT_EQ(model.auto_scorer(), v1::SCORER_PI);
}

}  // namespace
}  // namespace linkrec

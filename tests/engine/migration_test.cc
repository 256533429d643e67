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
    EXPECT_NE(view.models.for_auto, nullptr);
    EXPECT_OK(Answerer::Choose(view, Scorer::kOrfp));
    ASSERT_OK(Edit({{"a", "b"}}));
    EXPECT_EQ(ReadFile(folder_.path() / "FORMAT"),
              fmt::format("linkrec store format {}\n", kStoreFormat));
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

// Returns a ranker that has been stored, and read again after `change` was made to what is stored.
std::shared_ptr<const Ranker> StoredAndChanged(
    const Ranker& ranker, absl::FunctionRef<void(internal::ModelHead::Ranker&)> change) {
  const std::string bytes =
      EncodeModel({.ranker = std::make_shared<const Ranker>(ranker), .node_count = 1});
  ByteReader reader(bytes);
  std::string changed(reader.Take(1));
  internal::ModelHead head;
  EXPECT_TRUE(head.ParseFromString(std::string(reader.String())));
  change(*head.mutable_ranker());
  PutString(changed, head.SerializeAsString());
  return Must(DecodeModel(changed, 1)).ranker;
}

TEST(StoredRanker, FeaturesAreFoundByNameAndOneThatIsNewIsIgnoredButNoneMayBeGone) {
  const int count = FeatureCount(/*timed=*/true);
  Ranker original{Network(count), {.shift = Eigen::VectorXf::LinSpaced(count, 1, 2)}};
  original.network.scale.setLinSpaced(3, 4);
  original.network.parts[Network::kFirst].reshaped().setLinSpaced(5, 6);
  const auto read = StoredAndChanged(original, [](internal::ModelHead::Ranker& ranker) {
    std::ranges::reverse(*ranker.mutable_features());
    ranker.mutable_features()->RemoveLast();
  });
  ASSERT_NE(read, nullptr);
  const int others = count - 1;
  EXPECT_EQ(read->network.scale[0], 0);
  EXPECT_TRUE(read->network.scale.tail(others) == original.network.scale.tail(others));
  EXPECT_TRUE(read->calibration.shift.tail(others) == original.calibration.shift.tail(others));
  EXPECT_TRUE(read->network.parts[Network::kFirst].rightCols(others) ==
              original.network.parts[Network::kFirst].rightCols(others));

  const auto rename = [](internal::ModelHead::Ranker& ranker) {
    ranker.mutable_features(0)->set_name("gone");
  };
  EXPECT_EQ(StoredAndChanged(original, rename), nullptr);
}

TEST_F(MigrationTest, TheOldRankerGivesWayToAFormulaAndIsTrainedAgain) {
  Reopen();
  const View view = Pin("default");
  EXPECT_EQ(Must(Answerer::Choose(view, Scorer::kAuto)).row().kind, ScorerKind::kClosedForm);
  EXPECT_THAT(Answerer::Choose(view, Scorer::kRanker), FailsWith("MODEL_NOT_FOUND", "train"));

  engine_.reset();
  engine_ = Must(Engine::Open({.data = folder_.path(), .models = {.auto_train = true}}));
  ASSERT_TRUE(Eventually([&] { return Pin("default").models.for_orfp->info().version() == 3; }));
  EXPECT_OK(Answerer::Choose(Pin("default"), Scorer::kRanker));
  // The old model had the defaults of its time, which nobody had chosen.
  const v1::OrfpSettings chosen = Pin("default").models.for_orfp->info().orfp().chosen_settings();
  EXPECT_EQ(chosen.dimension() + chosen.centres() + chosen.gamma() + chosen.noise(), 0);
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
      int value = field->cpp_type() == Field::CPPTYPE_ENUM ? 1 + i % 2 : 1 + i;
      if (field->cpp_type() == Field::CPPTYPE_BOOL) value = 1;
      const std::string quote = field->cpp_type() == Field::CPPTYPE_STRING ? "'" : "";
      ASSERT_TRUE(google::protobuf::TextFormat::ParseFieldValueFromString(
          fmt::format("{0}{1}{0}", quote, value), field, &message));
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
  const LiveModel model(InfoOf(record), Must(ReadModel(*store, key, 1)));
  EXPECT_TRUE(model.is_outdated());
  EXPECT_EQ(model.auto_scorer(), v1::SCORER_PI);
}

}  // namespace
}  // namespace linkrec

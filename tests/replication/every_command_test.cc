// Sends each kind of command through the store, the log, a snapshot, a backup and the digest.

#include <ctime>

#include "core/engine/attribute_commands.h"
#include "core/engine/engine.h"
#include "core/engine/joint_command.h"
#include "core/engine/store_check.h"
#include "core/replication/digest.h"
#include "core/replication/nats/nats_log.h"
#include "core/replication/replica.h"
#include "tests/support/cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/naive_graph.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

using Kind = internal::Command::ActionCase;

// The user was shown "c", which is the graph's fourth node. The graph is the store's first.
Command ShowingOfC(const std::string& user) {
  const ShownList shown{user,
                        {.id = ListIdAt(std::time(nullptr) * 1'000'000),
                         .screen = "home",
                         .experiment = 1,
                         .items = {{{.account = 3, .rank = 1, .origin = 1}, 3}}}};
  return RecordShownCommand("g", 1, {&shown, 1});
}

Command ExperimentCalled(const std::string& name) {
  return StartExperimentCommand("g", 1, {.name = name, .arms = {{"a"}, {"b", 2, {2, 0}, {0.25}}}});
}

Command JointExample() {
  JointCommand joint("g");
  joint.links().Add("c", "a");
  joint.Add(std::vector<RuleEdit>{{RuleKind::kMuted, "c", "b"}});
  joint.links().Add("c", "d", 7);
  joint.Delete({"b"});
  joint.action().mutable_source()->set_name("database");
  joint.action().mutable_source()->set_position("17");
  return std::move(joint).Finish();
}

// Each example changes the state that Prepare leaves. A new kind needs one to compile.
Command ExampleOf(Kind kind) {
  Command command = Command::For("g");
  switch (kind) {
    case Kind::kCreateGraph:
      return CreateGraphCommand("new", true);
    case Kind::kDeleteGraph:
      return DeleteGraphCommand("g");
    case Kind::kEditLinks:
      // The newcomer takes the number of a deleted node.
      return EditLinksCommand("g",
                              BatchOf({{"newcomer", "a", 7}, {"a", "b", LinkEdit::kUnfollow}}));
    case Kind::kEditRules:
      return EditRulesCommand(
          "g",
          {{RuleKind::kBlocked, "a", "stranger"},
           {RuleKind::kHidden, "b"},
           {RuleKind::kMuted, "a", "c"},
           {RuleKind::kRequested, "c", "a"},
           {RuleKind::kPrivateFollows, "c"},
           {.kind = RuleKind::kHidden, .node = "b", .text = "dormant"},
           {.kind = RuleKind::kBlockedValue, .node = "a", .text = "Oslo", .attribute = "city"}});
    case Kind::kEditAttributes:
      return EditAttributesCommand(
          "g", {{"a", {{"city", {}, {"Lima", "Pune"}}, {"seen", AttributeKind::kTime, {}, 7}}},
                {"c", {{"city"}}}});
    case Kind::kDefineAttribute:
      return DefineAttributeCommand("g", {.name = "city", .is_public = true});
    case Kind::kDropAttribute:
      return DropAttributeCommand("g", "city");
    case Kind::kSetPolicy:
      return SetPolicyCommand("g", std::vector<Condition>{{"city", Condition::Test::kSameAsUser}});
    case Kind::kMergeNodes:
      return MergeNodesCommand("g", "c", "moved");
    case Kind::kDeleteNodes:
      return DeleteNodesCommand("g", {"never-seen"});
    case Kind::kFreeIds:
      return FreeIdsCommand("g", {"gone"});
    case Kind::kRemoveExpired:
      command.message.set_time(std::time(nullptr) + 100 * 86'400);
      for (size_t bucket = 0; bucket < ErasedIds::kBuckets; ++bucket)
        command.message.mutable_remove_expired()->add_erased_id_buckets(bucket);
      break;
    case Kind::kRecordShown:
      return ShowingOfC("visitor");
    case Kind::kSetListPolicy:
      return SetListPolicyCommand("g", {2, {.small_share = 0.2}, 60});
    case Kind::kSetLearnedDiscount:
      command.message.mutable_set_learned_discount()->set_graph_key(1);
      command.message.mutable_set_learned_discount()->set_learned(
          Encoded(LearnedDiscount{0.3, 3, 500, 7}));
      break;
    case Kind::kStartExperiment:
      return ExperimentCalled("second");
    case Kind::kStopExperiment:
      command.message.mutable_stop_experiment()->set_name("first");
      break;
    case Kind::kEditTogether:
      return JointExample();
    case Kind::ACTION_NOT_SET:
      break;
  }
  return command;
}

std::vector<Kind> AllKinds() {
  const auto& action = *internal::Command::descriptor()->FindOneofByName("action");
  std::vector<Kind> kinds;
  for (int i = 0; i < action.field_count(); ++i) {
    internal::Command command;
    internal::Command::GetReflection()->MutableMessage(&command, action.field(i));
    kinds.push_back(command.action_case());
  }
  return kinds;
}

Contents ContentsOf(Catalog catalog) {
  Contents contents{std::make_shared<const Catalog>(std::move(catalog))};
  for (const auto& [name, entry] : contents.catalog->graphs) contents.models[entry.key];
  return contents;
}

std::string Digest(const Catalog& catalog) { return Must(DigestOf(ContentsOf(catalog))); }

// Every write changes the revision and leaves a receipt, so those would hide a digest that is
// blind.
std::string DigestOfGraphs(const Catalog& catalog) { return Digest({.graphs = catalog.graphs}); }

std::string DigestOfFolder(const std::filesystem::path& folder) {
  return Digest(Must(Store::OpenToRead(folder))->TakeOpenedCatalog());
}

class EveryCommandTest : public testing::TestWithParam<Kind> {
 protected:
  std::unique_ptr<Engine> StartReplica(int index) {
    const auto make_sequencer = [&](const EngineParts& parts) {
      return MakeReplica(Must(OpenNatsLog({.urls = cluster_.NatsUrls()})), parts, 1000);
    };
    auto engine =
        Must(Engine::Open({.data = cluster_.Data(index), .make_sequencer = make_sequencer}));
    EXPECT_TRUE(Eventually([&] { return engine->sequencer().TakesAllChanges(); }));
    return engine;
  }

  static void Prepare(Engine& engine) {
    ASSERT_OK(
        engine.Write(EditLinksCommand("g", BatchOf({{"gone", "a"}, {"a", "b"}, {"b", "c"}}))));
    ASSERT_OK(engine.Write(EditAttributesCommand("g", {{"c", {{"city", {}, {"Oslo"}}}}})));
    if (GetParam() != Kind::kStartExperiment) {
      ASSERT_OK(engine.Write(ExperimentCalled("first")));
    }
    ASSERT_EQ(Must(engine.Write(ShowingOfC("a"))).counts.added, 1);
    ASSERT_OK(engine.Write(DeleteNodesCommand("g", {"gone"}), "first request"));
  }

  Cluster cluster_{1};
  TempFolder scratch_;
};

TEST_P(EveryCommandTest, ReachesAllCopiesOfTheState) {
  std::unique_ptr<Engine> writer = StartReplica(0);
  Prepare(*writer);
  const std::shared_ptr<const Catalog> before = writer->catalog();
  const Command command = ExampleOf(GetParam());
  ASSERT_EQ(command.message.action_case(), GetParam());
  const WriteResult result = Must(writer->Write(command, "second request"));
  const std::shared_ptr<const Catalog> after = writer->catalog();
  const std::string digest = Digest(*after);
  EXPECT_NE(DigestOfGraphs(*after), DigestOfGraphs(*before)) << "the digest does not see it";

  const std::unique_ptr<Engine> reader = StartReplica(1);
  ASSERT_OK(reader->sequencer().AwaitRevision(result.revision));
  EXPECT_EQ(Digest(*reader->catalog()), digest) << "through the log";

  const Backups backups(scratch_.path() / "backups");
  ASSERT_OK(writer->BackUp(backups, 1, {}));
  const auto check = [](const std::filesystem::path& folder) {
    return CheckStore(folder).status();
  };
  ASSERT_OK(backups.Restore(0, scratch_.path() / "restored", false, check));
  EXPECT_EQ(DigestOfFolder(scratch_.path() / "restored"), digest) << "through a backup";

  writer.reset();
  EXPECT_EQ(DigestOfFolder(cluster_.Data(0)), digest) << "through the store";

  // The snapshot replaces an earlier state, of which nothing may be left.
  const StoreSnapshot snapshot = Must(Must(Store::OpenToRead(cluster_.Data(0)))->Snapshot());
  std::unique_ptr<Store> other = Must(Store::Open(scratch_.path() / "other"));
  ASSERT_OK(other->Commit({}, *before));
  EXPECT_EQ(Digest(Must(other->Install(snapshot.bytes, *before))), digest) << "through a snapshot";
  other.reset();
  EXPECT_EQ(DigestOfFolder(scratch_.path() / "other"), digest);
}

INSTANTIATE_TEST_SUITE_P(, EveryCommandTest, testing::ValuesIn(AllKinds()), [](const auto& kind) {
  return internal::Command::descriptor()->FindFieldByNumber(kind.param)->name();
});

}  // namespace
}  // namespace linkrec

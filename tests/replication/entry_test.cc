#include "core/replication/entry.h"

#include "core/engine/draft.h"
#include "tests/support/naive_graph.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

using namespace std::string_literals;

std::vector<Command> CommandsOfBothFormats() {
  std::mt19937 random(1);
  Command deletion = DeleteNodesCommand("g", {"n3", "n4"});
  deletion.message.mutable_delete_nodes()->clear_hash_key();
  return {
      CreateGraphCommand("h", true),
      EditLinksCommand("g", BatchOf(RandomEdits(random, 300, 40, 0.2)), false),
      EditLinksCommand("h", BatchOf({{"é", "b", -5}, {"b", "c"}, {"b", "c", LinkEdit::kUnfollow}})),
      EditRulesCommand("g", {{RuleKind::kDismissed, "n1", "x", 77}, {RuleKind::kHidden, "n2"}}),
      EditRulesCommand("g",
                       {{.kind = RuleKind::kUnfollowed, .node = "a", .other = "b", .undo = true}}),
      deletion,
      DeleteGraphCommand("h")};
}

std::string Encoded(Command command, uint64_t format) {
  LogEntry entry = LogEntry::Of(std::move(command));
  entry.message.set_id("i");
  entry.format = format;
  return entry.Encode().value();
}

auto NamedEdits(const Batch& links) {
  std::vector<std::tuple<std::string, std::string, Time>> edits;
  edits.reserve(links.edits.size());
  for (const LinkEdit& edit : links.edits)
    edits.emplace_back(links.names.Name(edit.source), links.names.Name(edit.target), edit.time);
  return edits;
}

void ExpectRoundTrip(const Command& command, uint64_t format) {
  LogEntry entry = LogEntry::Decode(Encoded(command, format)).value();
  EXPECT_EQ(entry.format, format);
  EXPECT_EQ(entry.message.id(), "i");
  const Command decoded = entry.TakeCommand();
  EXPECT_EQ(decoded.message.DebugString(), command.message.DebugString());
  EXPECT_TRUE(NamedEdits(decoded.links) == NamedEdits(command.links));
}

TEST(LogEntry, ACommandComesBackAsItWas) {
  for (const Command& command : CommandsOfBothFormats()) {
    ExpectRoundTrip(command, 1);
    ExpectRoundTrip(command, 2);
  }
}

TEST(LogEntry, AnImportOfManyBlocksComesBackAsItWas) {
  Batch links;
  for (int i = 0; i < 150'000; ++i)
    links.Add(std::to_string(i), std::to_string(i + 1), i % 3 == 0 ? kNoTime : 1000 - i);
  ExpectRoundTrip(EditLinksCommand("g", std::move(links), true), 2);
}

// Logs that users hold depend on these bytes.
TEST(LogEntry, BothFormatsStayAsTheyAre) {
  const Command links = EditLinksCommand("g", BatchOf({{"a", "b", 3}}), true);
  EXPECT_EQ(Encoded(EditLinksCommand("g", BatchOf({{"a", "b"}}), true), 1),
            "\1\1i\1\1g\2\2\1a\1b\1\0\1\0\2"s);
  EXPECT_EQ(Encoded(EditRulesCommand("g", {{RuleKind::kBlocked, "a", "b"}}), 1),
            "\1\1i\1\1g\3\1\2\1a\1b\0\0"s);
  EXPECT_EQ(LogEntry::Decode("\1\1i\2\7\2\10\5\4body")->model_body, "body");
  EXPECT_EQ(LogEntry::Decode("\1\1i\3\7\3")->message.model_choice().version(), 3);
  EXPECT_EQ(LogEntry::ObjectNamedBy("\1\1i\0\1o"s), "o");
  EXPECT_EQ(Encoded(links, 2),
            "\2\15\12\1i\32\10\12\1g\222\1\2\10\1\17\12\1a\12\1b\22\1\0\32\1\1\42\1\6"s);
}

TEST(LogEntry, Format1HasNoRoomForLaterKinds) {
  LogEntry entry = LogEntry::Of(FreeIdsCommand("g", {"a"}));
  entry.format = 1;
  EXPECT_EQ(entry.Encode(), std::nullopt);
}

TEST(LogEntry, WhatALaterVersionHasAddedIsRefusedAndNotIgnored) {
  EXPECT_FALSE(LogEntry::Decode(Encoded(CreateGraphCommand("g"), kLogFormat + 1)));
  Command command = CreateGraphCommand("g");
  internal::CreateGraph& action = *command.message.mutable_create_graph();
  internal::CreateGraph::GetReflection()->MutableUnknownFields(&action)->AddVarint(99, 1);
  EXPECT_FALSE(LogEntry::Decode(Encoded(command, kLogFormat)));
  EXPECT_FALSE(LogEntry::Decode(Encoded(Command::For("g"), kLogFormat)));
}

TEST(LogEntry, DamagedBytesAreRefusedOrHarmless) {
  const google::protobuf::LogSilencer no_complaints_about_text;
  std::mt19937 random(2);
  for (const uint64_t format : {1, 2}) {
    for (const Command& command : CommandsOfBothFormats()) {
      const std::string bytes = Encoded(command, format);
      for (size_t length = 0; length < bytes.size(); ++length)
        ASSERT_FALSE(LogEntry::Decode(bytes.substr(0, length)));
      for (int i = 0; i < 300; ++i) {
        std::string damaged = bytes;
        damaged[random() % bytes.size()] = random();
        std::optional<LogEntry> entry = LogEntry::Decode(damaged);
        if (!entry || !entry->message.has_command()) continue;
        ReceiptIndex receipts({});
        Draft draft({}, receipts);
        ASSERT_OK(draft.Apply(CreateGraphCommand("g")));
        draft.Apply(entry->TakeCommand()).IgnoreError();
      }
    }
  }
}

}  // namespace
}  // namespace linkrec

#include <thread>

#include "core/replication/lease.h"
#include "core/replication/nats/nats_log.h"
#include "tests/support/certificates.h"
#include "tests/support/cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

// Makes a consumer of the log's entries, as another version of linkrecd would.
void AddConsumer(const Cluster& cluster, const std::string& name, const std::string& description) {
  EXPECT_THAT(cluster.AskNats("$JS.API.CONSUMER.CREATE.linkrec." + name,
                              fmt::format(R"({{"stream_name": "linkrec", "config": {{
                                  "description": "{}", "ack_policy": "none", "num_replicas": 1,
                                  "mem_storage": true, "inactive_threshold": 600000000000}}}})",
                                          description)),
              testing::HasSubstr("created"));
}

class LogTest : public testing::Test {
 protected:
  LogTest() { EXPECT_OK(log_->Create()); }

  Cluster cluster_{1};
  std::unique_ptr<Log> log_ = Must(OpenNatsLog({.urls = cluster_.NatsUrls()}));
};

TEST_F(LogTest, StoresEachIdOnceInOrderAndTrims) {
  const std::string identity = Must(log_->GetExtent()).identity;
  ASSERT_OK(log_->Create());
  for (const auto& [id, position] : {std::pair("a", 1), {"b", 2}, {"a", 1}, {"c", 3}}) {
    EXPECT_EQ(Must(log_->Append(identity, id, id)), position);
  }
  EXPECT_THAT(log_->Append("another", "d", "d"), FailsWith("LOG_UNAVAILABLE", ""));
  ASSERT_OK(log_->Trim(1));
  EXPECT_EQ(Must(log_->Get(1)), "a");
  ASSERT_OK(log_->Trim(2));
  EXPECT_TRUE(absl::IsNotFound(log_->Get(1).status()));
  const auto reader = Must(log_->Read(2));
  for (const char* expected : {"b", "c"})
    EXPECT_EQ(Must(reader->Next(std::chrono::seconds(60))).value().bytes, expected);
  EXPECT_FALSE(Must(reader->Next({})).has_value());
}

TEST_F(LogTest, KeepsLargeObjectsAndNoticesADamagedOne) {
  std::string large(5'000'000, 'x');
  for (size_t i = 0; i < large.size(); i += 1000) large[i] = i / 1000;
  ASSERT_OK(log_->PutObject("large", large));
  ASSERT_OK(log_->PutObject("small", "s"));
  EXPECT_TRUE(Must(log_->GetObject("large")) == large);
  cluster_.AskNats("$JS.API.STREAM.MSG.DELETE.OBJ_linkrec", R"({"seq": 3})");
  EXPECT_THAT(log_->GetObject("large"), FailsSaying("damaged"));
  ASSERT_OK(log_->DeleteObject("large"));
  EXPECT_THAT(Must(log_->ListObjects()),
              testing::ElementsAre(testing::Field(&Log::Object::name, "small")));
  EXPECT_EQ(Must(log_->GetObject("small")), "s");
}

TEST_F(LogTest, ReadersMayBeDroppedWhileEntriesArrive) {
  const std::string identity = Must(log_->GetExtent()).identity;
  for (int i = 1; i <= 500; ++i) ASSERT_OK(log_->Append(identity, std::to_string(i), "entry"));
  std::vector<std::jthread> threads;
  for (uint64_t from = 1; from <= 4; ++from) {
    threads.emplace_back([this, from] {
      for (int round = 0; round < 100; ++round)
        ASSERT_EQ(Must(Must(log_->Read(from))->Next(std::chrono::seconds(60))).value().position,
                  from);
    });
  }
}

TEST_F(LogTest, NoticesReadersOfOlderVersions) {
  EXPECT_FALSE(Must(log_->HasOlderReaders()));
  const auto own = Must(log_->Read(1));
  AddConsumer(cluster_, "later", fmt::format("linkrec format {}", kLogFormat + 10));
  EXPECT_FALSE(Must(log_->HasOlderReaders()));
  for (const char* description : {"", "linkrec format 1", "another program"}) {
    AddConsumer(cluster_, "older", description);
    EXPECT_TRUE(Must(log_->HasOlderReaders())) << description;
    cluster_.AskNats("$JS.API.CONSUMER.DELETE.linkrec.older");
    EXPECT_FALSE(Must(log_->HasOlderReaders())) << description;
  }
}

TEST_F(LogTest, NoticesAnOlderReaderBeyondTheFirstPage) {
  // NATS lists 256 consumers on a page, in the order of their names.
  std::vector<std::unique_ptr<Log::Reader>> readers(300);
  for (auto& reader : readers) reader = Must(log_->Read(1));
  EXPECT_FALSE(Must(log_->HasOlderReaders()));
  AddConsumer(cluster_, "zzzz", "");
  EXPECT_TRUE(Must(log_->HasOlderReaders()));
}

TEST_F(LogTest, WhatIsDeletedLeavesTheFiles) {
  const std::string identity = Must(log_->GetExtent()).identity;
  // They fill more than two of NATS's files, and share the last with what is kept.
  constexpr int kTrimmed = 100;
  for (int i = 1; i <= kTrimmed; ++i)
    ASSERT_OK(
        log_->Append(identity, std::to_string(i), "trimmed-entry" + std::string(200'000, '.')));
  for (int i = 0; i < 25; ++i)
    ASSERT_OK(
        log_->Append(identity, fmt::format("k{}", i), "kept-entry" + std::string(200'000, '.')));
  ASSERT_OK(log_->PutObject("first", "kept-object"));
  ASSERT_OK(log_->PutObject("second", "deleted-object"));
  for (const char* text : {"trimmed-entry", "deleted-object"})
    ASSERT_THAT(cluster_.NatsFilesWith(text), testing::Not(testing::IsEmpty()));

  ASSERT_OK(log_->DeleteObject("second"));
  while (Must(log_->GetExtent()).first <= kTrimmed) ASSERT_OK(log_->Trim(kTrimmed + 1));
  for (const char* text : {"trimmed-entry", "deleted-object"})
    EXPECT_THAT(cluster_.NatsFilesWith(text), testing::IsEmpty()) << text;
  EXPECT_THAT(Must(log_->Get(kTrimmed + 1)), testing::StartsWith("kept-entry"));
  EXPECT_EQ(Must(log_->GetObject("first")), "kept-object");
}

TEST_F(LogTest, TheChunksOfAnUploaderThatDiedAreSweptAway) {
  ASSERT_OK(log_->PutObject("whole", "bytes"));
  cluster_.AskNats("$O.linkrec.C.unfinished", "chunk");
  for (int sweep = 0; sweep < 2; ++sweep) ASSERT_OK(log_->SweepObjects());
  EXPECT_EQ(Must(log_->ListObjects()).size(), 2);

  const auto impatient =
      Must(OpenNatsLog({.urls = cluster_.NatsUrls(), .abandoned_after = std::chrono::seconds(0)}));
  // An upload that others may have taken for abandoned must not count as done.
  EXPECT_THAT(impatient->PutObject("slow", "bytes"), FailsSaying("stood still"));
  for (int sweep = 0; sweep < 2; ++sweep) ASSERT_OK(impatient->SweepObjects());
  EXPECT_THAT(Must(log_->ListObjects()),
              testing::ElementsAre(testing::Field(&Log::Object::name, "whole")));
}

TEST_F(LogTest, WorkThatThrowsFailsAndFreesItsLease) {
  const auto thrower = [](const Progress&) -> absl::Status { throw std::runtime_error("thrown"); };
  EXPECT_THAT(Lease(*log_, "key").TryToHold({}, thrower).value(), FailsSaying("thrown"));
  EXPECT_EQ(Lease(*log_, "key").TryToHold({}, [](const Progress&) { return absl::OkStatus(); }),
            absl::OkStatus());
}

TEST_F(LogTest, ALeaseHasOneHolderAndOutlivesOneWhoVanished) {
  Lease first(*log_, "key");
  Lease second(*log_, "key");
  const auto nothing = [](const Progress&) { return absl::OkStatus(); };
  EXPECT_EQ(first.TryToHold({},
                            [&](const Progress&) {
                              EXPECT_EQ(second.TryToHold({}, nothing), std::nullopt);
                              return absl::AbortedError("the work's own");
                            }),
            absl::AbortedError("the work's own"));

  EXPECT_EQ(
      second.TryToHold(
          {},
          [&](const Progress& held) {
            EXPECT_TRUE(Eventually([&] {
              return log_->SwapValue("key", {"usurper", Must(log_->GetValue("key")).version}).ok();
            }));
            EXPECT_TRUE(Eventually([&] { return !held.Report(0).ok(); }));
            return absl::OkStatus();
          }),
      absl::OkStatus());
  EXPECT_EQ(first.TryToHold({}, nothing), std::nullopt);
  EXPECT_TRUE(Eventually([&] { return first.TryToHold({}, nothing).has_value(); }));
}

TEST(NatsLog, UsesAPasswordAndMutualTls) {
  const Certificates ours;
  const Certificates strangers;
  const Cluster cluster(
      1, fmt::format("authorization {{ user: me, password: secret }}\n"
                     "tls {{ cert_file: \"{}\", key_file: \"{}\", ca_file: \"{}\", verify: true }}",
                     ours.certificate, ours.key, ours.ca));
  const NatsOptions right{.urls = cluster.NatsUrls("tls://127.0.0.1"),
                          .login_file = ours.folder.Write("login", "me:secret\n"),
                          .ca_file = ours.ca,
                          .certificate_file = ours.certificate,
                          .key_file = ours.key};
  EXPECT_OK(Must(OpenNatsLog(right))->Create());
  for (const auto& [field, value] :
       {std::pair(&NatsOptions::login_file, ours.folder.Write("wrong", "me:guess")),
        {&NatsOptions::ca_file, strangers.ca}}) {
    NatsOptions wrong = right;
    wrong.*field = value;
    EXPECT_THAT(Must(OpenNatsLog(wrong))->Create(), FailsWith("CATCHING_UP", "cannot be reached"));
  }
  for (const auto& [certificate, key] :
       {std::pair(strangers.certificate, strangers.key), {"", ""}}) {
    NatsOptions wrong = right;
    wrong.certificate_file = certificate;
    wrong.key_file = key;
    // How the refusal arrives depends on whether the client has written by then.
    for (int attempt = 0; attempt < 20; ++attempt)
      EXPECT_THAT(Must(OpenNatsLog(wrong))->Create(), FailsWith("CATCHING_UP", "--nats-tls-cert"));
  }
  EXPECT_THAT(OpenNatsLog({.urls = "me:secret@127.0.0.1"}),
              testing::AllOf(FailsSaying("expected nats://"), testing::Not(FailsSaying("secret"))));
}

// After a purge, a server of a NATS 2.9 cluster would lose all of these when it restarts.
TEST(NatsLog, KeepsWhatWasNotDeletedThroughARestartOfItsCluster) {
  Cluster cluster(3);
  const auto log = Must(OpenNatsLog({.urls = cluster.NatsUrls()}));
  const auto must = [](const auto& call) {
    decltype(call()) result;
    EXPECT_TRUE(Eventually([&] { return !absl::IsUnavailable(StatusOf(result = call())); }));
    EXPECT_OK(result);
    return result;
  };
  ASSERT_OK(must([&] { return log->Create(); }));
  const std::string identity = Must(must([&] { return log->GetExtent(); })).identity;
  for (const char* name : {"a", "b", "c"}) {
    ASSERT_OK(must([&] { return log->Append(identity, name, name); }));
    ASSERT_OK(must([&] { return log->PutObject(name, name); }));
  }
  ASSERT_OK(must([&] { return log->Trim(2); }));
  ASSERT_OK(must([&] { return log->DeleteObject("a"); }));
  ASSERT_OK(must([&] { return log->Append(identity, "d", "d"); }));
  ASSERT_OK(must([&] { return log->PutObject("d", "d"); }));

  cluster.RestartNats();
  EXPECT_EQ(must([&] { return log->Append(identity, "e", "e"); }).value_or(0), 5);
  EXPECT_EQ(must([&] { return log->Append(identity, "c", "c"); }).value_or(0), 3);
  EXPECT_EQ(must([&] { return log->Get(2); }).value_or(""), "b");
  EXPECT_EQ(must([&] { return log->GetObject("b"); }).value_or(""), "b");
}

TEST(NatsLog, CountsAReaderOnAServerThatIsDownAsOlder) {
  Cluster cluster(3);
  const auto log = Must(OpenNatsLog({.urls = cluster.NatsUrls()}));
  ASSERT_TRUE(Eventually([&] { return log->Create().ok() && log->GetExtent().ok(); }));
  // NATS places each consumer on a random server, so that each server gets some of these.
  for (int i = 0; i < 40; ++i)
    AddConsumer(cluster, fmt::format("c{}", i), fmt::format("linkrec format {}", kLogFormat));
  EXPECT_TRUE(Eventually([&] { return !log->HasOlderReaders().value_or(true); }));
  cluster.KillNats((cluster.Leader() + 1) % 3);
  absl::StatusOr<bool> older;
  ASSERT_TRUE(Eventually([&] { return (older = log->HasOlderReaders()).ok(); }));
  EXPECT_TRUE(*older);
}

TEST(NatsLog, IsNotMadeOnServersThatAreNoCluster) {
  const Cluster one(1);
  const Cluster another(1);
  EXPECT_THAT(Must(OpenNatsLog({.urls = one.NatsUrls() + "," + another.NatsUrls()}))->Create(),
              FailsSaying("non-clustered"));
}

}  // namespace
}  // namespace linkrec

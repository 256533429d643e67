#include "core/log/nats_log.h"
#include "core/replication/lease.h"
#include "tests/support/certificates.h"
#include "tests/support/cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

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
  EXPECT_THAT(OpenNatsLog({.urls = "me:secret@127.0.0.1"}),
              testing::AllOf(FailsSaying("expected nats://"), testing::Not(FailsSaying("secret"))));
}

TEST(NatsLog, IsNotMadeOnServersThatAreNoCluster) {
  const Cluster one(1);
  const Cluster another(1);
  EXPECT_THAT(Must(OpenNatsLog({.urls = one.NatsUrls() + "," + another.NatsUrls()}))->Create(),
              FailsSaying("non-clustered"));
}

}  // namespace
}  // namespace linkrec

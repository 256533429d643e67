#include <csignal>

#include "client/client.h"
#include "tests/e2e/programs.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

using testing::HasSubstr;
using LifecycleTest = ProgramsTest;

uint32_t OutDegree(const Client& client, const std::string& name) {
  v1::GetNodeRequest request;
  request.set_node(name);
  return client.GetNode(request).value_or(v1::GetNodeResponse()).out_degree();
}

TEST_F(LifecycleTest, AnswersAreTheSameAfterSigkill) {
  Tsv({"import", "-"}, Tsv({"generate", "--nodes", "3000"}));
  Tsv({"add", "1", "newcomer"});
  const auto answers = [&] {
    return Tsv({"recommend", "1", "2", "newcomer"}) + Tsv({"export"}) + Tsv({"stats"}) +
           Tsv({"recommend", "3", "--scorer", "pi-all"});
  };
  const std::string before = answers();
  Stop(SIGKILL);
  Start();
  EXPECT_EQ(answers(), before);
}

TEST_F(LifecycleTest, SigtermLetsARunningCallFinishAndExitsWithZero) {
  {
    const Client client({.address = address_});
    int calls = 0;
    const auto imported = client.ImportLinks([&](v1::ImportLinksRequest& message) {
      if (++calls == 2) {
        EXPECT_OK(client.Health());  // on the same connection, so the import has arrived
        server_->Signal(SIGTERM);
        server_->AwaitLog("stopping");
        message.set_commit(true);
      }
      v1::Link& link = *message.add_links();
      link.set_source("a");
      link.set_target(std::to_string(calls));
      return absl::OkStatus();
    });
    EXPECT_OK(imported);
  }
  EXPECT_EQ(server_->Wait().status, 0);
  Start();
  EXPECT_EQ(OutDegree(Client({.address = address_}), "a"), 2);
}

TEST_F(LifecycleTest, ASecondServerOnTheSameStoreOrPortSaysWhy) {
  const Outcome same_store =
      Process({"linkrecd", "--data", data_, "--listen", "127.0.0.1:0"}).Wait();
  EXPECT_EQ(same_store.status, 1);
  EXPECT_THAT(same_store.err, HasSubstr("another linkrecd"));
  const Outcome same_port =
      Process({"linkrecd", "--data", data_ + "2", "--listen", address_}).Wait();
  EXPECT_EQ(same_port.status, 1);
  EXPECT_THAT(same_port.err, HasSubstr("the port is in use"));
  EXPECT_EQ(Tsv({"health"}), "status\nserving\n");
}

}  // namespace
}  // namespace linkrec

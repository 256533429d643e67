#include "core/base/limits.h"
#include "grpcpp/grpcpp.h"
#include "linkrec/v1/admin_service.grpc.pb.h"
#include "tests/server/server_fixture.h"

namespace linkrec {
namespace {

using AdminServiceTest = ServerFixture;

TEST_F(AdminServiceTest, CreatesListsAndDeletesGraphs) {
  EXPECT_OK(client_->Health());
  EXPECT_EQ(TextOf(client_->CreateGraph(Proto{"graph: 'b' undirected: true"})), "revision: 1");
  EXPECT_EQ(client_->CreateGraph(Proto{"graph: 'b'"}).status().code(),
            absl::StatusCode::kAlreadyExists);
  Add("ab");
  EXPECT_EQ(TextOf(client_->ListGraphs({})),
            R"(graphs { name: "b" undirected: true } graphs { name: "default" nodes: 2 edges: 1 } )"
            "revision: 2");
  EXPECT_THAT(client_->DeleteGraph({}), FailsWith("INVALID_GRAPH_NAME", "must be named"));
  EXPECT_EQ(TextOf(client_->DeleteGraph(Proto{"graph: 'default'"})), "revision: 3");
  EXPECT_THAT(client_->GetStats({}), FailsWith("GRAPH_NOT_FOUND", "default"));
}

TEST_F(AdminServiceTest, AnImportCountsItsRowsAndKeepsFirstTimes) {
  EXPECT_EQ(TextOf(Import({
                Proto{"undirected: true links: [{source: 'a' target: 'b' time: 5}, "
                      "{source: 's' target: 's'}]"},
                Proto{"commit: true links: [{source: 'b' target: 'a' time: 1}, "
                      "{source: 'b' target: 'c'}]"},
            })),
            "revision: 1 added: 2 repeated: 1 self_links: 1 created_graph: true");
  std::string exported;
  ASSERT_OK(client_->ExportLinks({}, [&](const v1::ExportLinksResponse& message) {
    exported += message.ShortDebugString();
    return absl::OkStatus();
  }));
  EXPECT_EQ(exported,
            R"(links { source: "a" target: "b" time: 5 } )"
            R"(links { source: "b" target: "c" } revision: 1 undirected: true total_links: 2)");
  EXPECT_THAT(Import({Proto{"commit: true"}}), FailsWith("DIRECTION_MISMATCH", "is undirected"));
}

TEST_F(AdminServiceTest, AnImportThatFailsOrIsCutShortStoresNothing) {
  const v1::ImportLinksRequest good = Proto{"links {source: 'a' target: 'b'}"};
  EXPECT_THAT(Import({good, Proto{"commit: true links {source: 'a'}"}}),
              FailsWith("INVALID_ID", "links[1].target"));

  int calls = 0;
  EXPECT_THAT(client_->ImportLinks([&](v1::ImportLinksRequest& message) {
    message = good;
    return ++calls < 3 ? absl::OkStatus() : absl::DataLossError("bad file");
  }),
              FailsSaying("bad file"));

  v1::AdminService::Stub stub(
      grpc::CreateChannel(server_->address(), grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  v1::ImportLinksResponse response;
  const auto stream = stub.ImportLinks(&context, &response);
  stream->WriteLast(good, {});
  EXPECT_THAT(stream->Finish().error_message(), testing::StartsWith("commit: "));

  EXPECT_EQ(TextOf(client_->ListGraphs({})), "");
}

TEST_F(AdminServiceTest, ReadsAndWritesGoOnDuringAnImport) {
  Add("ab");
  int calls = 0;
  ASSERT_OK(client_->ImportLinks([&](v1::ImportLinksRequest& message) {
    message = Proto{"links {source: 'x' target: 'y'}"};
    if (++calls == 2) {
      Add("bc");
      EXPECT_EQ(Must(client_->GetStats({})).graph().edges(), 2);
      message.set_commit(true);
    }
    return absl::OkStatus();
  }));
  EXPECT_EQ(Must(client_->GetStats({})).graph().edges(), 3);
}

TEST_F(AdminServiceTest, AnExportIsOneSnapshot) {
  // Far more than gRPC buffers, so that the server is still sending when the graph goes.
  constexpr int kLinks = 100'000;
  Batch batch;
  for (int i = 0; i < kLinks; ++i) batch.Add(fmt::format("{:0200}", i), "hub");
  ASSERT_OK(engine_->Write(EditLinksCommand("default", std::move(batch))));
  int count = 0;
  ASSERT_OK(client_->ExportLinks({}, [&](const v1::ExportLinksResponse& message) {
    if (count == 0) {
      EXPECT_OK(client_->DeleteGraph(Proto{"graph: 'default'"}));
      Add("ab");
    }
    EXPECT_EQ(message.revision(), 1);
    count += message.links_size();
    return absl::OkStatus();
  }));
  EXPECT_EQ(count, kLinks);
}

TEST_F(AdminServiceTest, RefusesATakenPortAndAMalformedAddress) {
  EXPECT_THAT(Server::Start(*engine_, {.listen = server_->address()}), FailsSaying("in use"));
  for (const char* address : {"127.0.0.1", ":7447", "7447", "127.0.0.1:70000"}) {
    EXPECT_THAT(Server::Start(*engine_, {.listen = address}), FailsSaying("expected HOST:PORT"));
  }
}

TEST_F(AdminServiceTest, ARequestThatIsTooLargeIsNotToBeRetried) {
  v1::WriteLinksRequest write;
  write.mutable_request_id()->resize(kMaxRequestBytes, 'x');
  const absl::Status refusal = client_->WriteLinks(write).status();
  EXPECT_THAT(refusal, FailsWith("LIMIT_EXCEEDED", "the limit is 8 MiB"));
  EXPECT_EQ(refusal.code(), absl::StatusCode::kInvalidArgument);

  v1::ImportLinksRequest large;
  large.add_links()->mutable_source()->resize(3 * kMaxRequestBytes, 'x');
  large.set_commit(true);
  EXPECT_THAT(Import({Proto{"links { source: 'a' target: 'b' }"}, large}),
              FailsWith("LIMIT_EXCEEDED", "the limit is 8 MiB"));
  EXPECT_EQ(engine_->catalog()->revision, 0);
}

}  // namespace
}  // namespace linkrec

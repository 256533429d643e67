#include <future>
#include <set>

#include "absl/strings/match.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "server/grpc/reflection.h"
#include "tests/server/server_fixture.h"

namespace linkrec {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::MethodDescriptor;

constexpr char kTokens[] =
    "# for the app\r\nread:reader-0123456789 , write:writer-0123456789\r\n\r\n"
    "admin:keeper-0123456789  # ops\nmetrics:scraper-0123456789";

// Returns the methods of all services in the protos, and of gRPC's own.
std::vector<const MethodDescriptor*> AllMethods() {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  std::set<std::string> services;
  for (const std::string& name : ServiceNames()) services.insert(name);
  for (const auto& entry :
       std::filesystem::directory_iterator(LINKREC_SOURCE "/proto/linkrec/v1")) {
    const std::string text = ReadFile(entry.path());
    for (size_t at = 0; (at = text.find("\nservice ", at)) != std::string::npos;) {
      at += 9;
      EXPECT_TRUE(services.contains("linkrec.v1." + text.substr(at, text.find(' ', at) - at)));
    }
  }
  std::vector<const MethodDescriptor*> methods;
  for (const std::string& name : services) {
    const auto& service = *pool.FindServiceByName(name);
    for (int i = 0; i < service.method_count(); ++i) methods.push_back(service.method(i));
  }
  return methods;
}

class AccessTest : public ServerFixture {
 protected:
  AccessTest() { Restart({.access = Must(Access::Load({.tokens = kTokens}))}); }

  // Calls the method with one message, which names a graph that cannot exist.
  grpc::StatusCode Call(const MethodDescriptor& method, const std::string& authorization) {
    grpc::ClientContext context;
    if (!authorization.empty()) context.AddMetadata("authorization", authorization);
    const grpc::Slice nothing("\n\1?");
    const grpc::ByteBuffer request(&nothing, 1);
    grpc::ByteBuffer response;
    std::promise<grpc::StatusCode> code;
    if (channel_ == nullptr)
      channel_ = grpc::CreateChannel(server_->address(), grpc::InsecureChannelCredentials());
    grpc::GenericStub(channel_).UnaryCall(
        &context, "/" + method.service()->full_name() + "/" + method.name(), {}, &request,
        &response, [&](const grpc::Status& status) { code.set_value(status.error_code()); });
    return code.get_future().get();
  }

  std::shared_ptr<grpc::Channel> channel_;
};

TEST_F(AccessTest, EveryCallButHealthAndPingNeedsATokenWithItsRole) {
  const std::set<std::string> reads = {
      "Recommend",  "BatchRecommend", "FindSimilar",          "Predict",         "GetNode",
      "ListLinks",  "ListRules",      "ListGraphs",           "GetStats",        "SampleNodes",
      "ListModels", "ListJobs",       "ServerReflectionInfo", "GetReplica",      "ListAttributes",
      "Explain",    "GetResults",     "GetListPolicy",        "ListExperiments", "ListSources"};
  const std::set<std::string> writes = {"WriteLinks",  "WriteRules",  "DeleteNodes",
                                        "FreeIds",     "MergeNodes",  "WriteAttributes",
                                        "ReportShown", "WriteChanges"};
  const std::vector<const MethodDescriptor*> methods = AllMethods();
  EXPECT_GT(methods.size(), 25);
  for (const MethodDescriptor* method : methods) {
    if (method->service()->name() == "Health" || method->name() == "Ping") continue;
    SCOPED_TRACE(method->full_name());
    for (const char* header : {"", "Bearer ", "Bearer keeper-012345678",
                               "Bearer keeper-0123456789x", "keeper-0123456789"}) {
      EXPECT_EQ(Call(*method, header), grpc::UNAUTHENTICATED);
    }
    const size_t needed = reads.contains(method->name()) ? 1 : 3 - writes.count(method->name());
    size_t role = 0;
    for (const std::string holder : {"scraper", "reader", "writer", "keeper"}) {
      const grpc::StatusCode code = Call(*method, "bearer " + holder + "-0123456789");
      EXPECT_EQ(code == grpc::PERMISSION_DENIED, role++ < needed) << holder;
      EXPECT_NE(code, grpc::UNAUTHENTICATED);
    }
  }
  EXPECT_OK(client_->Health());
  EXPECT_OK(client_->Ping({}));
  EXPECT_THAT(client_->ListGraphs({}), FailsWith("TOKEN_REFUSED", "needs a token"));
}

TEST_F(AccessTest, RecordingAListNeedsTheRoleToWrite) {
  const Client reader({.address = server_->address(), .token = "reader-0123456789"});
  const Client writer({.address = server_->address(), .token = "writer-0123456789"});
  ASSERT_OK(writer.WriteLinks(Proto{"mutations {add {source: 'a' target: 'b'}}"}));
  const auto refused = FailsWith("ROLE_TOO_LOW", "write");
  EXPECT_THAT(reader.Recommend(Proto{"node: 'b' record: true"}), refused);
  EXPECT_THAT(reader.BatchRecommend(Proto{"nodes: 'b' record: true"}), refused);
  EXPECT_THAT(reader.FindSimilar(Proto{"node: 'a' viewer: 'c' record: true"}), refused);
  EXPECT_OK(writer.Recommend(Proto{"node: 'b' record: true"}));
  EXPECT_EQ(Must(reader.GetResults({})).total().shown(), 1);
}

void ExpectNoPath(const Descriptor& message) {
  for (int i = 0; i < message.field_count(); ++i) {
    const auto& field = *message.field(i);
    if (field.message_type() != nullptr) ExpectNoPath(*field.message_type());
    if (field.cpp_type() != google::protobuf::FieldDescriptor::CPPTYPE_STRING) continue;
    EXPECT_THAT(field.name(), testing::Not(testing::ContainsRegex("path|file|dir|folder|url")))
        << field.full_name();
  }
}

TEST(Requests, NameNoPath) {
  for (const MethodDescriptor* method : AllMethods()) {
    if (absl::StartsWith(method->full_name(), "linkrec.")) ExpectNoPath(*method->input_type());
  }
}

TEST(Access, OnlyLoopbackGoesWithoutCredentials) {
  const Access none;
  for (const char* address : {"127.0.0.1:1", "127.8.9.1:0", "localhost:7447", "[::1]:7447"}) {
    EXPECT_OK(none.CheckListen(address));
  }
  for (const char* address :
       {"0.0.0.0:1", "[::]:1", "10.0.0.1:1", "127.0.0.1.example:1", "localhost.example:1"}) {
    EXPECT_THAT(none.CheckListen(address), FailsSaying("--tokens-file"));
    EXPECT_THAT(none.CheckMetricsListen(address),
                FailsSaying(address[0] == '[' ? "IPv4" : "metrics:TOKEN"));
    EXPECT_OK(Must(Access::Load({.tokens = kTokens})).CheckListen(address));
    EXPECT_OK(Must(Access::Load({.allow_anyone = true})).CheckListen(address));
  }
  EXPECT_THAT(Access::Load({.tokens = kTokens, .allow_anyone = true}),
              FailsSaying("does not go with"));
}

TEST(Access, AFaultyTokenIsNamedByItsLineAlone) {
  for (const char* line :
       {"secret-0123456789", "root:secret-0123456789", "read:secret", "read:secret-0123456789é"}) {
    const absl::Status status =
        Access::Load({.tokens = std::string("read:reader-0123456789\n") + line}).status();
    EXPECT_THAT(status, FailsSaying("line 2: expected ROLE:TOKEN"));
    EXPECT_THAT(status, testing::Not(FailsSaying("secret")));
  }
  EXPECT_THAT(Access::Load({.tokens = "# none"}), FailsSaying("has no token"));
}

TEST(Client, KeepsItsTokenOffThePlainNetwork) {
  // A socket of this test's own that does not exist; the client refuses before it connects.
  const TempFolder folder;
  const Client client(
      {.address = "unix:" + (folder.path() / "none").string(), .token = "reader-0123456789"});
  EXPECT_THAT(client.ListGraphs({}), FailsSaying("--plaintext"));
}

}  // namespace
}  // namespace linkrec

// These tests are a front of their own. Their program is linked without gRPC, which proves that the
// gate and the handlers need none.

#include <atomic>
#include <map>
#include <thread>

#include "google/protobuf/text_format.h"
#include "linkrec/v1/link_service.pb.h"
#include "server/handlers/api.h"
#include "tests/support/eventually.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

using google::protobuf::Message;
using testing::HasSubstr;

constexpr char kReader[] = "reader-0123456789";
constexpr char kAdmin[] = "keeper-0123456789";
constexpr char kWriteLinks[] = "LinkService.WriteLinks";
constexpr char kTwoLinks[] = R"(mutations { add { source: "a" target: "b" } }
                                mutations { add { source: "b" target: "c" } })";

// A call whose messages are in Protobuf's text format.
struct TextCall final : Call {
  explicit TextCall(std::vector<std::string> texts, std::string bearer = kAdmin)
      : requests(std::move(texts)), token(std::move(bearer)) {}

  std::string_view Token() const override { return token; }
  std::string Peer() const override { return "a test"; }
  std::chrono::system_clock::time_point Deadline() const override { return deadline; }
  bool IsCancelled() const override { return cancelled; }
  void Cancel() override { cancelled = true; }
  void AddTrailer(const std::string& name, const std::string& value) override {
    trailers[name] = value;
  }

  bool ReadRequest() override { return parsed < requests.size(); }
  absl::Status ParseRequest(Message& request) override {
    if (google::protobuf::TextFormat::ParseFromString(requests.at(parsed++), &request))
      return absl::OkStatus();
    return absl::InvalidArgumentError("the text is malformed");
  }
  bool WriteResponse(const Message& response) override {
    responses += response.ShortDebugString();
    return true;
  }

  std::vector<std::string> requests;
  std::string token;
  std::chrono::system_clock::time_point deadline = std::chrono::system_clock::time_point::max();
  std::atomic<bool> cancelled = false;
  size_t parsed = 0;
  std::string responses;
  std::map<std::string, std::string> trailers;
};

class GateTest : public testing::Test {
 protected:
  absl::Status Serve(const std::string& method, TextCall& call) {
    return api_.Find("linkrec.v1." + method)->run(call);
  }

  // Makes a call as the admin, and returns its responses.
  absl::StatusOr<std::string> Ask(const std::string& method, std::vector<std::string> requests) {
    TextCall call(std::move(requests));
    LINKREC_RETURN_IF_ERROR(Serve(method, call));
    return call.responses;
  }

  TempFolder folder_;
  FaultyDisk disk_;
  std::unique_ptr<Engine> engine_ =
      Must(Engine::Open({.data = folder_.path(), .env = disk_.env()}));
  Api api_{
      *engine_,
      {.access = Must(Access::Load({.tokens = fmt::format("read:{} admin:{}", kReader, kAdmin)})),
       .most_waiting = 1}};
};

TEST_F(GateTest, FindsAMethodWithItsMessagesByName) {
  const Method* method = api_.Find("linkrec.v1.LinkService.Recommend");
  ASSERT_NE(method, nullptr);
  EXPECT_EQ(method->request_prototype, &v1::RecommendRequest::default_instance());
  EXPECT_EQ(method->response_prototype, &v1::RecommendResponse::default_instance());
  EXPECT_EQ(api_.Find("linkrec.v1.AdminService.Recommend"), nullptr);
}

TEST_F(GateTest, AReadSeesAWrite) {
  EXPECT_THAT(Must(Ask(kWriteLinks, {kTwoLinks})), HasSubstr("added: 2"));
  TextCall read({R"(node: "a" limit: 1 min_revision: 1)"}, kReader);
  ASSERT_OK(Serve("LinkService.Recommend", read));
  EXPECT_THAT(read.responses, HasSubstr(R"(candidate: "c")"));
  EXPECT_THAT(read.trailers, testing::IsEmpty());
}

TEST_F(GateTest, ARefusedCallIsNotParsedAndGetsItsReason) {
  for (const auto& [token, reason] : {std::pair("", "TOKEN_REFUSED"), {kReader, "ROLE_TOO_LOW"}}) {
    TextCall call({kTwoLinks}, token);
    EXPECT_THAT(Serve(kWriteLinks, call), FailsWith(reason, ""));
    EXPECT_EQ(call.trailers[kReasonTrailer], reason);
    EXPECT_EQ(call.parsed, 0);
    EXPECT_EQ(call.responses, "");
  }
  EXPECT_EQ(engine_->catalog()->revision, 0);
}

TEST_F(GateTest, ACallPastItsDeadlineDoesNothing) {
  TextCall call({kTwoLinks});
  call.deadline = std::chrono::system_clock::now() - std::chrono::seconds(1);
  EXPECT_TRUE(absl::IsDeadlineExceeded(Serve(kWriteLinks, call)));
  EXPECT_EQ(engine_->catalog()->revision, 0);
}

TEST_F(GateTest, CarriesStreamsBothWays) {
  const std::string link = R"(links { source: "a" target: "b" })";
  EXPECT_THAT(Ask("AdminService.ImportLinks", {link, "?"}), FailsSaying("malformed"));
  EXPECT_THAT(Must(Ask("AdminService.ImportLinks", {link, "commit: true"})), HasSubstr("added: 1"));
  EXPECT_THAT(Must(Ask("AdminService.ExportLinks", {""})), HasSubstr(link));
}

TEST_F(GateTest, ADeletionTakesTheWriteQueueUnlessItWaits) {
  ASSERT_OK(Ask(kWriteLinks, {kTwoLinks}));
  // The write queue has one place, so one of these takes it and the other is refused.
  disk_.HoldSyncs(true);
  std::atomic<int> ended = 0;
  const auto write = [&] {
    Ask(kWriteLinks, {R"(mutations { add { source: "c" target: "d" } })"}).IgnoreError();
    ++ended;
  };
  const std::jthread first(write);
  const std::jthread second(write);
  EXPECT_TRUE(Eventually([&] { return ended == 1; }));
  // These requests name no node, so one that is admitted fails without waiting for the disk.
  EXPECT_THAT(Ask("RuleService.DeleteNodes", {""}), FailsWith("OVERLOADED", ""));
  EXPECT_THAT(Ask("RuleService.DeleteNodes", {"wait: true"}), FailsWith("INVALID_FIELD", ""));
  disk_.HoldSyncs(false);
}

}  // namespace
}  // namespace linkrec

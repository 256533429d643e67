// Calls the server's HTTP front with curl.

#include <csignal>

#include "fmt/format.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"
#include "tests/support/certificates.h"

namespace linkrec {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class HttpTest : public ProgramsTest {
 protected:
  HttpTest() {
    Tsv({"import", "-"}, "a,b\nb,c\n");
    RestartWith({});
  }

  void RestartWith(Words flags, const std::string& scheme = "http") {
    Stop(SIGTERM);
    flags.insert(flags.end(), {"--no-auto-train", "--http-listen", "127.0.0.1:0"});
    Start(flags);
    url_ = scheme + "://" + server_->AwaitLog("HTTP is on ") + "/linkrec.v1.";
  }

  // Returns the status and the body, or "000 " if no response came.
  std::string Post(const std::string& call, const std::string& body, const Words& more = {},
                   const std::string& type = "application/json") const {
    Words words = {"curl", "--disable", "--silent", "--noproxy", "*", "--data-binary", "@-"};
    words.insert(words.end(), {"-H", "Content-Type: " + type, "-w", "%{http_code}", url_ + call});
    words.insert(words.end(), more.begin(), more.end());
    const std::string out = Process(words, body).Wait().out;
    return out.substr(out.size() - 3) + " " + out.substr(0, out.size() - 3);
  }

  std::string Recommend(const Words& more = {}) const {
    return Post("LinkService/Recommend", R"({"node": "a"})", more);
  }

  std::string url_;
};

TEST_F(HttpTest, WritesAndReadsInJson) {
  EXPECT_THAT(Post("LinkService/WriteLinks",
                   R"({"mutations": [{"add": {"source": "b", "target": "é\"<"}}]})", {},
                   "Application/JSON; charset=utf-8"),
              AllOf(StartsWith("200 "), HasSubstr(R"("added":1)")));
  const std::string reply =
      Post("LinkService/Recommend", R"({"node": "a", "no_follow_backs": true})");
  const auto list = nlohmann::json::parse(reply.substr(4));
  EXPECT_EQ(list["suggestions"][1]["candidate"], "é\"<");
  EXPECT_EQ(list["suggestions"][1]["followsYou"], false);
  EXPECT_EQ(list["scorer"], "SCORER_PI");
  EXPECT_EQ(Post("AdminService/Ping?from=test", "\xef\xbb\xbf{}"), "200 {}");
  // The second call reuses the first one's connection.
  EXPECT_THAT(
      Post("AdminService/Ping", "{}", {"-w", "%{num_connects}end", url_ + "AdminService/Ping"}),
      HasSubstr("{}1end{}0"));
}

TEST_F(HttpTest, BadInputIsRefusedWithItsCause) {
  const auto refused = [](const char* status, const char* code, const char* cause) {
    return AllOf(StartsWith(status), HasSubstr(code), HasSubstr(cause));
  };
  const std::string call = "LinkService/Recommend";
  EXPECT_THAT(Post(call, R"({"node": "a", "limt": 3})"),
              refused("400", "invalid_argument", "limt"));
  EXPECT_THAT(Post(call, R"({"node": "a", "scorer": "SCORER_BEST"})"),
              refused("400", "invalid_argument", "SCORER_BEST"));
  EXPECT_THAT(Post(call, R"({"node": "a")"),
              refused("400", "invalid_argument", "RecommendRequest"));
  EXPECT_THAT(Post(call, "{\"node\": \"\xff\"}"), refused("400", "invalid_argument", "UTF-8"));
  const std::string nested = std::string(100'000, '[') + "1" + std::string(100'000, ']');
  for (const std::string node : {R"("a")", R"('"')", R"("\"'")", R"("\\")"}) {
    EXPECT_THAT(Post(call, fmt::format(R"({{"node": {}, "exclude": {}}})", node, nested)),
                refused("400", "invalid_argument", "nested"));
  }
  EXPECT_THAT(Post(call, R"({"node": ")" + std::string(100, '[') + R"("})"), StartsWith("200"));
  EXPECT_THAT(Post("AttributeService/SetPolicy", ""), refused("400", "invalid_argument", "empty"));
  EXPECT_THAT(Post("AdminService/Ping", std::string(2000, ' ') + "{}"), HasSubstr("1024 bytes"));
  EXPECT_THAT(Post("LinkService/GetNode", R"({"node": "z"})", {"--include"}),
              refused("404", "not_found", "Trailer-linkrec-reason: NODE_NOT_FOUND"));
  EXPECT_THAT(Post("LinkService/Guess", "{}"), refused("404", "unimplemented", "Guess"));
  EXPECT_THAT(Post("ModelService/Train", "{}"), refused("501", "unimplemented", "gRPC"));
  EXPECT_THAT(Recommend({"-X", "GET"}), StartsWith("405"));
  EXPECT_THAT(Recommend({"-H", "Content-Encoding: gzip"}), StartsWith("501"));
  EXPECT_THAT(Recommend({"-H", "Connect-Timeout-Ms: soon"}), StartsWith("400"));
  EXPECT_THAT(Recommend({"-H", "Connect-Timeout-Ms: 0"}), refused("504", "deadline_exceeded", ""));
  EXPECT_THAT(Recommend({"-H", "Cookie: " + std::string(40'000, 'x')}), StartsWith("400"));
  EXPECT_THAT(Recommend({"-H", "Connect-Timeout-Ms: 60000"}), StartsWith("200"));
}

TEST_F(HttpTest, ABodyMayHaveEightMebibytesHoweverItIsSent) {
  const auto padded = [](size_t size) { return "{" + std::string(size - 2, ' ') + "}"; };
  for (const char* header : {"Expect: 100-continue", "Expect:", "Transfer-Encoding: chunked"}) {
    EXPECT_THAT(Post("AdminService/GetStats", padded(8 << 20), {"-H", header}), StartsWith("200"))
        << header;
    EXPECT_THAT(Post("AdminService/GetStats", padded((8 << 20) + 1), {"-H", header}),
                AllOf(StartsWith("400"), HasSubstr("limit of 8388608 bytes")))
        << header;
  }
}

TEST_F(HttpTest, AWebPageCannotUseIt) {
  const std::string deletion = R"({"nodes": ["a"]})";
  for (const char* type : {"text/plain", "application/x-www-form-urlencoded", "multipart/form-data",
                           "text/plain; application/json", ""})
    EXPECT_THAT(Post("RuleService/DeleteNodes", deletion, {}, type), StartsWith("415")) << type;
  for (const char* header : {"Origin: https://page.example", "Origin: null", "Host: page.example",
                             "Host: localhost.page.example:7448", "Host: intranet", "Host:"})
    EXPECT_THAT(Post("RuleService/DeleteNodes", deletion, {"-H", header}), StartsWith("403"))
        << header;
  EXPECT_THAT(Recommend({"-X", "OPTIONS", "--include"}),
              AllOf(StartsWith("405"), testing::Not(HasSubstr("Access-Control"))));
  for (const char* header : {"Host: LOCALHOST:7448", "Host: [::1]:7448", "Host: [::1]"})
    EXPECT_THAT(Recommend({"-H", header}), HasSubstr(R"("candidate":"c")")) << header;
}

TEST_F(HttpTest, TokensAndRolesHoldAsOverGrpc) {
  RestartWith({"--tokens-file", folder_.Write("tokens", "read:reader-0123456789\n")});
  const Words reader = {"-H", "Authorization: Bearer reader-0123456789", "-H",
                        "Host: graph.example"};
  EXPECT_THAT(Recommend(), AllOf(StartsWith("401"), HasSubstr("unauthenticated")));
  EXPECT_THAT(Recommend(reader), StartsWith("200"));
  EXPECT_THAT(Post("LinkService/Recommend", R"({"node": "a", "record": true})", reader),
              AllOf(StartsWith("403"), HasSubstr("permission_denied")));
  EXPECT_EQ(Post("AdminService/Ping", "{}"), "200 {}");
}

TEST_F(HttpTest, SpeaksTlsAndMutualTls) {
  const Certificates ours;
  const Certificates strangers;
  Words flags = {"--tls-cert", ours.certificate, "--tls-key", ours.key};
  RestartWith(flags);
  EXPECT_EQ(Recommend(), "000 ");
  RestartWith(flags, "https");
  EXPECT_THAT(Recommend({"--cacert", ours.ca}), StartsWith("200"));

  flags.insert(flags.end(), {"--tls-client-ca", ours.ca});
  RestartWith(flags, "https");
  EXPECT_THAT(Recommend({"--cacert", ours.ca, "--cert", ours.certificate, "--key", ours.key}),
              StartsWith("200"));
  EXPECT_EQ(Recommend({"--cacert", ours.ca}), "000 ");
  EXPECT_EQ(
      Recommend({"--cacert", ours.ca, "--cert", strangers.certificate, "--key", strangers.key}),
      "000 ");
}

TEST_F(HttpTest, ACallThatIsRunningIsAnsweredWhenTheServerStops) {
  // The server asks for the body once the call has begun, and the body then takes a second.
  Process slow({"curl", "--disable", "--silent", "--verbose", "--noproxy", "*", "--limit-rate",
                "100k", "-H", "Content-Type: application/json", "-H", "Expect: 100-continue",
                "--expect100-timeout", "60", "--data-binary", "@-", url_ + "AdminService/GetStats"},
               "{" + std::string(150'000, ' ') + "}");
  ASSERT_NE(slow.AwaitLog("< HTTP/1.1 100"), "");
  EXPECT_EQ(Stop(SIGTERM).status, 0);
  EXPECT_THAT(slow.Wait().out, HasSubstr(R"("nodes":"3")"));
}

TEST_F(HttpTest, IsOffByDefaultAndClosedBeyondLoopback) {
  EXPECT_EQ(Stop(SIGTERM).status, 0);
  const Outcome open = Process({"linkrecd", "--data", data_, "--listen", "127.0.0.1:0",
                                "--http-listen", "0.0.0.0:0"})
                           .Wait();
  EXPECT_EQ(open.status, 1);
  EXPECT_THAT(open.err, HasSubstr("needs credentials"));
  Start();
  EXPECT_THAT(server_->Log(), testing::Not(HasSubstr("HTTP")));
}

}  // namespace
}  // namespace linkrec

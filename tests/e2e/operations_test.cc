// What an operator does with the two programs.

#include <csignal>
#include <sstream>

#include "fmt/format.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"
#include "tests/support/certificates.h"
#include "tests/support/eventually.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class OperationsTest : public ProgramsTest {
 protected:
  std::string Restart(const Words& flags, const Words& wrapper = {}) {
    std::string log = Stop(SIGTERM).err;
    Start(flags, wrapper);
    return log;
  }

  Outcome Linkrecd(Words words) const {
    words.insert(words.begin(), {"linkrecd", "--data", data_});
    return Process(words).Wait();
  }

  std::string Answers() const {
    return Tsv({"recommend", "1", "2", "3"}) + Tsv({"recommend", "1", "--scorer", "orfp"}) +
           Tsv({"export"}) + Tsv({"rules"}) + Tsv({"models"});
  }
};

TEST_F(OperationsTest, RefusesAnOpenAddressBeforeItTouchesAnything) {
  const Outcome outcome =
      Process({"linkrecd", "--data", data_ + "2", "--listen", "0.0.0.0:0"}).Wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("--tokens-file"), HasSubstr("--insecure-allow-anyone")));
  EXPECT_FALSE(fs::exists(data_ + "2"));
}

TEST_F(OperationsTest, MakesItsOwnTokenKeepsEverythingPrivateAndLogsNoToken) {
  const std::string file = data_ + "/admin.token";
  const Words flags = {"--own-token-file", file, "--log-level", "debug"};
  Restart(flags, {"env", "LINKRECD_TOKENS=read:reader-0123456789"});
  const std::string token = ReadFile(file).substr(0, 32);
  EXPECT_THAT(Linkrec({"add", "a", "b"}).err, HasSubstr("--token-file"));
  EXPECT_EQ(Linkrec({"health"}).status, 0);
  Tsv({"add", "a", "b", "--token-file", file});
  const std::string reader = folder_.Write("reader", "\xef\xbb\xbfreader-0123456789\r\n");
  Tsv({"stats", "--token-file", reader});
  EXPECT_THAT(Linkrec({"add", "a", "c", "--token-file", reader}).err,
              HasSubstr("needs the role write"));
  Linkrec({"stats", "--token-file", folder_.Write("wrong", "wrong-0123456789")});

  EXPECT_THAT(Restart(flags), testing::AllOf(HasSubstr("UNAUTHENTICATED"), Not(HasSubstr(token)),
                                             Not(HasSubstr("0123456789"))));
  EXPECT_EQ(ReadFile(file), token + "\n");
  for (const auto& entry : fs::recursive_directory_iterator(data_)) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
  }
}

TEST_F(OperationsTest, SpeaksTlsAndMutualTls) {
  const Certificates ours;
  const Certificates strangers;
  Restart({"--tls-cert", ours.certificate, "--tls-key", ours.key});
  Tsv({"graphs", "--tls-ca", ours.ca});
  Tsv({"graphs", "--tls-ca", ours.ca, "--tls-server-name", "linkrec"});
  EXPECT_THAT(Linkrec({"graphs"}).err, HasSubstr("without TLS?"));
  EXPECT_EQ(Linkrec({"graphs", "--tls-ca", strangers.ca}).status, 1);
  EXPECT_EQ(Linkrec({"graphs", "--tls-ca", ours.ca, "--tls-server-name", "other"}).status, 1);

  Restart({"--tls-cert", ours.certificate, "--tls-key", ours.key, "--tls-client-ca", ours.ca});
  Tsv({"graphs", "--tls-ca", ours.ca, "--tls-cert", ours.certificate, "--tls-key", ours.key});
  EXPECT_EQ(Linkrec({"graphs", "--tls-ca", ours.ca}).status, 1);
  EXPECT_EQ(Linkrec({"graphs", "--tls-ca", ours.ca, "--tls-cert", strangers.certificate,
                     "--tls-key", strangers.key})
                .status,
            1);
  EXPECT_THAT(Linkrecd({"--tls-cert", ours.certificate, "--tls-key", strangers.key}).err,
              HasSubstr("is not the key of"));
}

TEST_F(OperationsTest, AFlagBeatsTheEnvironmentWhichBeatsTheConfigFile) {
  const std::string config = folder_.Write(
      "linkrecd.conf", "\xef\xbb\xbf# notes\r\nno-auto-train = 'true'\r\nbackup_dir=" + data_ +
                           "-a file,#1 # here\r\n");
  const Words from_environment = {"env", "LINKRECD_CONFIG=" + config,
                                  "LINKRECD_BACKUP_DIR=" + data_ + "-environment",
                                  "LINKRECD_TYPO=1"};
  for (const auto& [winner, flags, wrapper] :
       {std::tuple("-a file,#1", Words{"--config", config}, Words{}),
        {"-environment", {}, from_environment},
        {"-flag", {"--backup-dir", data_ + "-flag"}, from_environment}}) {
    Restart(flags, wrapper);
    Tsv({"backup"});
    EXPECT_TRUE(fs::exists(data_ + winner)) << winner;
  }
  Tsv({"import", "-"}, "a,b\nb,c\n");
  EXPECT_THAT(Tsv({"jobs"}), Not(HasSubstr("default")));
  EXPECT_THAT(Restart({}), HasSubstr("LINKRECD_TYPO is not a setting"));
}

TEST_F(OperationsTest, RefusesSettingsThatWouldLeaveItOpenAndRepeatsNoToken) {
  for (const char* line : {"lisen = 1", "admin:secret-0123456789", "read:secret-0123456789==",
                           "tokens-file =", "tokens = \"read:secret-0123456789"}) {
    EXPECT_THAT(Linkrecd({"--config", folder_.Write("conf", std::string("\n") + line)}).err,
                testing::AllOf(HasSubstr("line 2"), Not(HasSubstr("secret"))));
  }
  for (const char* variable :
       {"LINKRECD_TOKENS=", "LINKRECD_TLS_CLIENT_CA=", "LINKRECD_TOKEN=x", "LINKRECD_CONFIG="}) {
    EXPECT_EQ(Process({"env", variable, PathOf("linkrecd"), "--data", data_}).Wait().status, 2)
        << variable;
  }
  EXPECT_THAT(Linkrecd({"--tokens=admin:secret-0123456789"}).err,
              testing::AllOf(HasSubstr("LINKRECD_TOKENS"), Not(HasSubstr("secret"))));
}

TEST_F(OperationsTest, SurvivesADiskThatIsReallyFull) {
  const Words on_a_small_disk = {
      "unshare",     "--map-root-user",
      "--mount",     "sh",
      "-c",          R"(mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@")",
      folder_.path()};
  Words probe = on_a_small_disk;
  probe.emplace_back("true");
  if (Process(probe).Wait().status != 0) GTEST_SKIP() << "this user cannot mount a file system";
  const TempFolder backups;
  Restart({"--no-auto-train", "--backup-dir", backups.path()}, on_a_small_disk);
  const std::string filler =
      fmt::format("/proc/{}/root{}/filler", server_->pid(), folder_.path().string());
  int acknowledged = 0;
  const auto add = [&] {
    const Outcome outcome =
        Linkrec({"add", "a", std::string(250, 'x') + std::to_string(acknowledged)});
    acknowledged += outcome.status == 0 ? 1 : 0;
    return outcome.err;
  };
  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(Eventually([&] { return add().empty(); }));
    std::ofstream(filler) << std::string(9 << 20, 'x');
    ASSERT_TRUE(Eventually([&] { return !add().empty(); }));
    EXPECT_THAT(add(), HasSubstr("full"));
    Linkrec({"backup"});
    Linkrec({"train"});
    EXPECT_THAT(Tsv({"node", "a"}), HasSubstr(fmt::format("a\t{}\t", acknowledged)));
    fs::remove(filler);
  }
  EXPECT_TRUE(Eventually([&] { return add().empty(); }));
  EXPECT_EQ(Stop(SIGTERM).status, 0);
}

TEST_F(OperationsTest, LogsJsonLinesThatNoTextCanForge) {
  const std::string forged = "x\n{\"level\":\"error\"}\x1b[2J";
  Stop(SIGTERM);
  Process server({"linkrecd", "--data", data_ + forged, "--listen", "127.0.0.1:0", "--log-format",
                  "json", "--log-level", "debug"});
  address_ = server.AwaitLog("listening on ");
  address_.resize(address_.find('"'));
  Tsv({"add", "a", "b"});
  Linkrec({"node", "\",\"level\":\"error\u2028"});
  server.Signal(SIGTERM);
  std::istringstream log(server.Wait().err);
  std::string messages;
  for (std::string line; std::getline(log, line);) {
    const auto entry = nlohmann::json::parse(line);
    EXPECT_NE(entry.at("level"), "error");
    messages += entry.at("message").get<std::string>();
  }
  EXPECT_THAT(messages, testing::AllOf(HasSubstr("x\\u000a{"), HasSubstr("error\\u2028"),
                                       Not(HasSubstr("\x1b"))));
}

TEST_F(OperationsTest, ARestoredServerGivesTheSameAnswersAndNoStoreIsReplacedUnasked) {
  EXPECT_THAT(Linkrec({"backup"}).err, HasSubstr("--backup-dir"));
  const std::string backups = folder_.path() / "backups";
  Restart({"--backup-dir", backups, "--no-auto-train"});
  Tsv({"import", "-"}, Tsv({"generate", "--nodes", "1000"}));
  Tsv({"block", "1", "2"});
  Tsv({"hide", "7"});
  Tsv({"train"});
  const std::string before = Answers();
  EXPECT_THAT(before, HasSubstr("\tranker\t"));
  const std::string made = Tsv({"backup"});
  EXPECT_EQ(Tsv({"backup", "list"}), made);
  Tsv({"delete-node", "3"});

  EXPECT_THAT(Linkrecd({"restore", "--backup-dir", backups, "--replace"}).err,
              HasSubstr("another linkrecd"));
  Stop(SIGKILL);
  EXPECT_THAT(Linkrecd({"restore", "--backup-dir", backups}).err, HasSubstr("give --replace"));
  EXPECT_THAT(Linkrecd({"restore", "--backup-dir", backups, "--backup", "9", "--replace"}).err,
              HasSubstr("cannot find"));
  EXPECT_THAT(Linkrecd({"check"}).out, HasSubstr("revision 4"));
  EXPECT_THAT(Linkrecd({"restore", "--backup-dir", backups, "--replace"}).out,
              HasSubstr("restored backup 1"));
  Start();
  EXPECT_EQ(Answers(), before);
}

TEST_F(OperationsTest, UnderAMemoryCapWhatCannotFitIsRefusedAndTheServerGoesOn) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves more than any cap";
#endif
  Restart({"--no-auto-train"}, {"prlimit", "--data=700000000"});
  const auto star = [](int leaves) {
    std::string links;
    for (int i = 0; i < leaves; ++i) links += "hub," + std::to_string(i) + "\n";
    return links;
  };
  Tsv({"import", "-"}, star(200'000));
  EXPECT_THAT(Linkrec({"train", "orfp", "--dim", "64", "--centres", "256"}).err,
              HasSubstr("MB more memory"));
  EXPECT_THAT(Linkrec({"train", "orfp", "--dim", "100000"}).err, HasSubstr("from 1 to 64"));
  EXPECT_THAT(Linkrec({"import", "-"}, star(3'000'000)).err, HasSubstr("MB more memory"));
  Tsv({"add", "a", "b"});
  EXPECT_THAT(Tsv({"stats"}), HasSubstr("\t200001\t"));
}

TEST_F(OperationsTest, AnOrfpThatCannotFitIsSkippedAndTheRankerServed) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves more than any cap";
#endif
  Restart({"--no-auto-train"}, {"prlimit", "--data=1200000000"});
  Tsv({"import", "-"}, Tsv({"generate", "--nodes", "300000", "--mean-degree", "3"}));
  const Outcome trained = Linkrec({"train", "--dim", "64", "--centres", "256"});
  EXPECT_EQ(trained.status, 0);
  EXPECT_THAT(trained.err, AllOf(HasSubstr("ORFP is skipped"), HasSubstr("MB more memory")));
  EXPECT_THAT(Tsv({"models"}), HasSubstr("auto"));
}

TEST_F(OperationsTest, BenchSendsTheCallsThatAreDueAndWritesNothing) {
  Tsv({"import", "-"}, Tsv({"generate", "--nodes", "100"}));
  const auto result = nlohmann::json::parse(
      Linkrec({"--format", "json", "bench", "--rate", "100", "--seconds", "0.3"}).out);
  EXPECT_EQ(result["calls"].get<int>() + result["unsent"].get<int>(), 30);
  EXPECT_LE(result["p50_ms"], result["p99_ms"]);
  EXPECT_EQ(nlohmann::json::parse(Linkrec({"--format", "json", "stats"}).out)["revision"], 1);
  EXPECT_THAT(Linkrec({"bench", "--scorer", "orfp"}).err, HasSubstr("no ORFP model"));
}

}  // namespace
}  // namespace linkrec

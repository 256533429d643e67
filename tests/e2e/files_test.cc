// How the real client treats users' files.

#include <zlib.h>

#include "gmock/gmock.h"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

using FilesTest = ProgramsTest;

TEST_F(FilesTest, AQuestionStoresNothingAndItsAnswerIsSummedUp) {
  std::string file = "id,fan_id,idol_id,status,\x1b[2Jnote\n";
  for (int i = 0; i < 20'000; ++i) file += "1,a," + std::to_string(i) + ",ok,\n";
  file += "2,b,c,asked,\n";
  const auto import = [&](Words flags) {
    flags.insert(flags.end(), {"--source-column", "fan_id", "--target-column", "idol_id"});
    flags.insert(flags.begin(), {"import", "-"});
    return Linkrec(flags, file).err;
  };
  EXPECT_THAT(import({}), HasSubstr(R"(line 20002: "status" is "asked" here but "ok" before)"));
  EXPECT_THAT(import({"--where", "status=okay"}), HasSubstr("leaves out all 20001 rows"));
  EXPECT_THAT(import({"--where", "status"}), HasSubstr("COLUMN=VALUE"));
  EXPECT_THAT(import({"--where", "state=ok"}), HasSubstr("has no column \"state\""));
  EXPECT_EQ(Tsv({"graphs"}), "graph\tundirected\tnodes\tedges\n");

  EXPECT_THAT(import({"--where", "status=ok"}),
              testing::AllOf(HasSubstr(R"(no time; ignored "id", "\u001b[2Jnote")"),
                             HasSubstr("rows left out by --where: 1\n")));
  EXPECT_THAT(Tsv({"graphs"}), HasSubstr("\t20001\t20000\n"));
}

TEST_F(FilesTest, RulesAndListsAreReadAsTables) {
  Tsv({"add", "a", "b"});
  EXPECT_THAT(Linkrec({"block", "--from-file", "-"}, "who,whom\na,b\n").err, HasSubstr("--header"));
  Tsv({"hide", "--from-file", "-", "--column", "id", "--where", "locked=1"},
      "+---+---+\n| id | locked |\n+---+---+\n| a | 0 |\n| b | 1 |\n+---+---+\n");
  Tsv({"dismiss", "--from-file", "-", "--until-column", "3"}, "a,c,2999-01-01\nd,d,\n");
  EXPECT_EQ(Tsv({"rules"}),
            "kind\tnode\tother\tuntil\treason\tattribute\tvalue\ndismissed\ta\tc\t32472144000\t\t\t"
            "\nhidden\tb\t\t\t\t\t\n");
}

class FileLimitsTest : public ProgramsTest {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "A sanitizer reserves more than any cap";
#endif
    Tsv({"add", "a", "b"});
  }

  // Makes the file `start`, followed by `piece` over and over for about that many MiB.
  void WriteFile(const std::string& start, const std::string& piece, int mebibytes) const {
    std::string block;
    while (block.size() < 1 << 20) block += piece;
    const auto zipped = [&](const std::string& text) {
      gzFile file = gzopen(path_.c_str(), "wb");
      gzwrite(file, text.data(), text.size());
      gzclose(file);
      return ReadFile(path_);
    };
    const std::string member = zipped(block);
    std::string members = zipped(start);
    for (int i = 0; i < mebibytes; ++i) members += member;
    folder_.Write("big.gz", members);
  }

  // Runs the client on that file, with 1 GB of address space.
  Outcome Capped(Words words) const {
    words.insert(words.begin(),
                 {"prlimit", "--as=1000000000", PathOf("linkrec"), "--server", address_});
    words.push_back(path_);
    return Process(words).Wait();
  }

  void ExpectRefusal(const Words& words, const std::string& cause) const {
    const Outcome outcome = Capped(words);
    EXPECT_EQ(outcome.status, 1) << words[0];
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("big.gz, line "), HasSubstr(cause)));
  }

  const std::string path_ = folder_.path() / "big.gz";
};

TEST_F(FileLimitsTest, AHugeRowIsRefusedWithItsLine) {
  struct Huge {
    std::string start;
    std::string piece;
    int mebibytes;
    std::string cause;
  };
  const std::string object = "{\"from\": 1, \"to\": 2}\n";
  std::string keys = "{";
  for (int i = 0; i < 200'000; ++i) keys += "\"k" + std::to_string(i) + "\": 1, ";
  const std::vector<Huge> files = {
      {object + keys + "\"z\": 1}\n", "\n", 0, "line 2: has more than the 2000 columns"},
      {"[{\"x\": [\n", "{},\n", 2000, "line 1: is longer than the 4 MiB"},
      {"{\"from\": ", "[", 32, "line 1: is nested deeper than the 64 levels"},
      {object + "{\"x\": ", "{\"x\":", 3, "line 2: is nested deeper"},
      {object + "{\"x\": [", "{},", 60, "line 2: is longer than the 4 MiB"},
      {"", "[", 32, "line 1: starts a JSON array"},
      {"", ",", 63, "line 1: is longer than the 4 MiB"},
      {"", "x,", 3, "line 1: has more than the 2000 columns"},
      {"from,to\na,b\n", "\"x\",", 3, "line 3: has more than the 2000 columns"},
      {"from,to\na,\"b\n", "c,d\n", 2000, "line 2: opens a quote"},
      {"from,to\na,\"b\n", "\",\"\n", 2000, "line 2: opens a quote"},
      {"a,b\n", "x", 2000, "line 2: is longer than 64 MiB"},
      {"%%MatrixMarket matrix coordinate real general\n", "1 ", 63, "line 2: "},
  };
  for (const Huge& file : files) {
    SCOPED_TRACE(file.start.substr(0, 50) + file.piece);
    WriteFile(file.start, file.piece, file.mebibytes);
    ExpectRefusal({"import", "--skip-bad-rows"}, file.cause);
    ExpectRefusal({"block", "--from-file"}, file.cause);
    ExpectRefusal({"hide", "--from-file"}, "");
  }
  EXPECT_THAT(Tsv({"graphs"}), HasSubstr("default\tfalse\t2\t1\n"));
}

TEST_F(FileLimitsTest, AnEndlessListIsRefusedAtItsLimit) {
  WriteFile("", "7\n", 2000);
  ExpectRefusal({"recommend", "a", "--exclude-file"}, "line 10001: is beyond the 10000 rows");
  ExpectRefusal({"recommend", "a", "--only-file"}, "line 10001: is beyond the 10000 rows");
  ExpectRefusal({"bench", "--from-file"}, "line 1000001: is beyond the 1000000 rows");
  ExpectRefusal({"hide", "--from-file"}, "line 10000001: is beyond the 10000000 rows");

  const std::string id(250, '7');
  WriteFile("", id + "\n", 2000);
  ExpectRefusal({"recommend", "--from-file"}, "beyond the 256 MiB");
  ExpectRefusal({"delete-node", "--from-file"}, "beyond the 256 MiB");
  ExpectRefusal({"bench", "--from-file"}, "is beyond the");
  WriteFile("", id + "," + id + "8\n", 2000);
  ExpectRefusal({"dismiss", "--from-file"}, "beyond the 256 MiB");
  EXPECT_EQ(Tsv({"rules"}), "kind\tnode\tother\tuntil\treason\tattribute\tvalue\n");
}

TEST_F(FileLimitsTest, ALongLineOfAnAdjacencyListIsReadWordByWord) {
  WriteFile("a c #", " x", 63);
  EXPECT_EQ(Capped({"import", "--adjacency-list"}).status, 0);
  EXPECT_THAT(Tsv({"export"}), HasSubstr("\na\tc\t"));
}

}  // namespace
}  // namespace linkrec

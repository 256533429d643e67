// How the real client treats users' files.

#include <zlib.h>

#include "gmock/gmock.h"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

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
  const std::vector<Huge> files = {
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
    SCOPED_TRACE(file.start + file.piece);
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
  EXPECT_EQ(Tsv({"rules"}), "kind\tnode\tother\tuntil\n");
}

TEST_F(FileLimitsTest, ALongLineOfAnAdjacencyListIsReadWordByWord) {
  WriteFile("a c #", " x", 63);
  EXPECT_EQ(Capped({"import", "--adjacency-list"}).status, 0);
  EXPECT_THAT(Tsv({"export"}), HasSubstr("\na\tc\t"));
}

}  // namespace
}  // namespace linkrec

#include "client/files/edge_reader.h"

#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

// The links as "source>target@time;", then the message of a failure.
std::string Read(std::string_view contents, const ColumnFlags& flags = {}) {
  const TempFolder folder;
  EdgeReader reader = Must(EdgeReader::Open(folder.Write("edges", contents), flags));
  std::string links;
  while (true) {
    const auto row = reader.Next();
    if (!row.ok()) return links + std::string(row.status().message());
    if (!*row) return links;
    const EdgeRow& link = **row;
    links += fmt::format("{}>{}{};", link.source, link.target,
                         link.time ? fmt::format("@{}", *link.time) : "");
  }
}

using testing::HasSubstr;

TEST(EdgeReader, ReadsEachSeparatorAndLineEnd) {
  for (const char* file : {"a\tb\nb\tc\n", "a,b\r\nb, c", "a b\r\r  b   c \r", "\"a\",b\nb,\"c\"\n",
                           "\xef\xbb\xbfsource,target\na,b\n\nb,c\n", "# note\na b\nb c\n",
                           "Target\tSOURCE\nb\ta\nc\tb\n"}) {
    EXPECT_EQ(Read(file), "a>b;b>c;") << file;
  }
}

TEST(EdgeReader, KeepsEveryByteBetweenTabs) {
  EXPECT_EQ(Read("source\ttarget\ttime\n#a\t\"b, c\" \t\nsource\ttarget\t\n"),
            "#a>\"b, c\" ;source>target;");
}

TEST(EdgeReader, ReadsTimes) {
  EXPECT_EQ(
      Read("source,target,time\na,b,3\na,c,1970-01-02\na,d,1970-01-01T02:00:01+02:00\na,e,\n"),
      "a>b@3;a>c@86400;a>d@1;a>e;");
  EXPECT_EQ(Read("a b 1700000000\n"), "a>b@1700000000;");
  EXPECT_THAT(Read("source,target,time\na,b,01/02/2024\n"), HasSubstr("line 2: the time"));
}

TEST(EdgeReader, AsksWhatAnUnnamedThirdColumnIs) {
  EXPECT_THAT(Read("a b 3\n"), HasSubstr("--time-column"));
  EXPECT_EQ(Read("a b 3\n", {.time = "3"}), "a>b@3;");
  EXPECT_EQ(Read("a b 3\n", {.time = "none"}), "a>b;");
}

TEST(EdgeReader, FindsColumnsByFlags) {
  EXPECT_EQ(Read("id,star,fan\n1,b,a\n", {.source = "fan", .target = "star"}), "a>b;");
  EXPECT_EQ(Read("b,a\n", {.source = "2", .target = "1"}), "a>b;");
  EXPECT_THAT(Read("x,y\n", {.source = "fan"}), HasSubstr("\"fan\" for --source-column"));
}

TEST(EdgeReader, NamesTheLineOfABadRow) {
  EXPECT_THAT(Read("a,b\r\n\r\nc\r\n"), HasSubstr("edges, line 3: has 1 columns"));
  EXPECT_THAT(Read("a b\nJo Smith c\n"), HasSubstr("line 2: has 3 columns"));
  EXPECT_THAT(Read("a,b\nZo\xeb,b\n"), HasSubstr("line 2: the id \"Zo\\xeb\" is not UTF-8"));
  EXPECT_THAT(Read("a,b\n\"c,d\n"), HasSubstr("line 2: has a stray or unclosed quote"));
  EXPECT_THAT(Read(std::string(3 << 20, 'x')), HasSubstr("line 1: is longer than"));
}

}  // namespace
}  // namespace linkrec

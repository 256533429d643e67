#include "client/files/edge_reader.h"

#include <zlib.h>

#include "client/files/id_list.h"
#include "client/files/times.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace linkrec {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// "undirected " if the file says so, the links as "source>target@time;", and the message of a
// failure.
std::string Read(std::string_view contents, const FileOptions& options = {},
                 const std::string& name = "edges") {
  const TempFolder folder;
  absl::StatusOr<EdgeReader> reader = EdgeReader::Open(folder.Write(name, contents), options);
  if (!reader.ok()) return std::string(reader.status().message());
  std::string links = reader->undirected() == true ? "undirected " : "";
  while (true) {
    const auto row = reader->Next();
    if (!row.ok()) return links + std::string(row.status().message());
    if (!*row) return links;
    const EdgeRow& link = **row;
    links += fmt::format("{}>{}{};", link.source, link.target,
                         link.time ? fmt::format("@{}", *link.time) : "");
  }
}

std::string Gzipped(const std::string& text) {
  const TempFolder folder;
  const std::string path = folder.path() / "zipped";
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return ReadFile(path);
}

TEST(EdgeReader, ReadsTheSameLinksHoweverTheyAreSaved) {
  const std::vector<std::string> files = {
      "a\tb\nb\tc\n",
      "a,b\r\nb, c",
      "a b\r\r  b \t c \r",
      "a|b\nb|c\n",
      "\"a\";b;\n;;\nb;\"c\";\n",
      ",a,b\n,b,c\n",
      "a b {}\nb c {'weight': 2}\n",
      "a b {'x': 1, 'y': 2}\nb c {'x': 1, 'y': 2}\n",
      "user_id,target_user_id,source\na,b,web\nb,c,app\n",
      "user_id,friend_id,start,end\na,b,1,2\nb,c,3,4\n",
      "from\tto\tnote\na\tb\t\"Best\" friend\nb\tc\the is 6 2\"\n",
      "a,b,0.5\nb,c,2\n",
      "# about, this\n% and this\na,b\n# between, too\nb,c\n",
      "# ToNodeId\tFromNodeId\nb\ta\nc\tb\n",
      "\xef\xbb\xbfsource,target\na,b\n\n\xef\xbb\xbfsource,target\nb,c\n",
      "sep=;\nFollows from March to May;\n;\n SOURCE ; Target\na;b\nb;c\n",
      "source\ttarget\r\n\"a\"\tb\r\nb\t c\r\n",
      "Followee_ID,Follower_ID\nb,a\nc,b\n",
      "id,user_id,follower_id\n1,b,a\n2,c,b\n",
      "id,account_id,target_account_id\n1,a,b\n2,b,c\n",
      "follower_name,follower_id,followed_id,source\nA,a,b,web\nB,b,c,app\n",
      ":END_ID(User),:START_ID(User),:TYPE\nb,a,FOLLOWS\nc,b,FOLLOWS\n",
      "from,note,to\na,\"two\n\"\"quoted\"\"\nlines\",b\nb,,c\n",
      " src | dst\n-----+-----\n a   | b\n b   | c\n(2 rows)\n",
      "// note\n{\"from\":\"a\",\"to\":\"b\"}\n\n{\"to\":\"c\",\"from\":\"b\",\"x\":[]}\n",
      "\xff\xfe\x61\0,\0b\0\n\0b\0,\0c\0"s,
      "\xfe\xff\0a\0,\0b\0\n\0b\0,\0c"s,
      Gzipped("a,b\n") + Gzipped("b,c\n"),
  };
  for (const std::string& file : files) EXPECT_EQ(Read(file), "a>b;b>c;") << file;
  EXPECT_EQ(Read(""), "");
}

TEST(EdgeReader, KeepsEveryByteOfAnExport) {
  EXPECT_EQ(Read("source\ttarget\ttime\n# a\t\"b, c\" \t\nsource\ttarget\t20240517\nNULL\t--\t\n"),
            "# a>\"b, c\" ;source>target@20240517;NULL>--;");
  EXPECT_EQ(Read("#a,b\nc,#d\n"), "#a>b;c>#d;");
}

TEST(EdgeReader, DecodesAcrossChunks) {
  std::string file = "\xff\xfe";
  std::string expected;
  for (int i = 0; i < 20'000; ++i) {
    file += "\x3d\xd8\x00\xde,\0\xeb\0\r\0\n\0x\0,\0y\0\n\0"s;
    expected += "😀>ë;x>y;";
  }
  EXPECT_TRUE(Read(file) == expected);
  EXPECT_EQ(Read("Zo\xeb,\x80\n", {.encoding = "windows-1252"}), "Zoë>€;");
}

TEST(EdgeReader, ReadsOtherFormats) {
  EXPECT_EQ(
      Read("%%MatrixMarket matrix coordinate real symmetric\n% x\n3 3 3\n2 1 5\n3 1 0\n3 2 1\n"),
      "undirected 2>1;3>2;");
  EXPECT_EQ(Read("%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n"), "1>2;");
  EXPECT_EQ(Read("% sym positive\n% 2 3 3\n1 2 1700000000\n2\t3 1\n"), "undirected 1>2;2>3;");
  EXPECT_EQ(Read("% asym positive\n1 2 9 1700000000\n"), "1>2@1700000000;");
  EXPECT_EQ(Read("Source,Target,Type\na,b,Undirected\n"), "undirected a>b;");
  EXPECT_EQ(Read("# x\na b c # note\nb\nc: a\n", {}, "x.adjlist"), "a>b;a>c;c>a;");
  EXPECT_EQ(Read("{\"from\": 1, \"to\": 2}\n{\"from\": 2, \"to\": 3, \"ts\": 5.5}\n"),
            "1>2;2>3@5;");
}

TEST(EdgeReader, FindsTimes) {
  EXPECT_EQ(Read("created_at,source,target\n3,a,b\n\\N,a,c\n"), "a>b@3;a>c;");
  EXPECT_EQ(Read("a,b\na,c,1960-01-01\n"), "a>b;a>c@-315619200;");
  for (const char* time : {"1715938200", "1715938200.75", "1715938200999", "2024-05-17T09:30:00Z",
                           "2024-05-17T11:30+02:00", "2024-05-17 09:30:00.25+00",
                           "2024-05-17 04:30:00 -0500", "2024-05-17 09:30:00 UTC",
                           "2024/05/17 09:30", "17.05.2024 09:30", "May 17, 2024 9:30 AM"}) {
    EXPECT_EQ(ParseTime(time).value_or(0), 1715938200) << time;
  }
  EXPECT_EQ(Must(ParseTime("17/05/2024", "%d/%m/%Y")), 1715904000);
  EXPECT_EQ(Must(ParseTime("20240517", "%E4Y%m%d")), 1715904000);
  EXPECT_EQ(Must(ParseTime("5000", "milliseconds")), 5);
  for (const char* time :
       {"nan", "inf", "infinite-future", "2024-02-30", "20240517093000", "202405170930"}) {
    EXPECT_FALSE(ParseTime(time).ok()) << time;
  }
}

TEST(EdgeReader, NamesTheFlagThatSettlesADoubt) {
  struct Doubt {
    const char* file;
    const char* flag;
    FileOptions settled;
    const char* links;
  };
  const std::vector<Doubt> doubts = {
      {"a b 3\n", "--time-column", {.time_column = "3"}, "a>b@3;"},
      {"a b 3\n", "--time-column", {.time_column = "none"}, "a>b;"},
      {"a b c\nb c\n", "--adjacency-list", {.adjacency_list = true}, "a>b;a>c;b>c;"},
      {"id,star,fan\n1,b,a\n",
       "--source-column",
       {.source_column = "fan", .target_column = "STAR"},
       "a>b;"},
      {"left,right\n1,2\n",
       "--source-column",
       {.source_column = "2", .target_column = "1"},
       "2>1;"},
      {"source,bob\n", "--no-header", {.no_header = true}, "source>bob;"},
      {"a,b\nfrom,to\n", "--no-header", {.no_header = true}, "a>b;from>to;"},
      {"Follows,2024\nfrom,to\na,b\n", "--skip-lines 1", {.skip_lines = 1}, "a>b;"},
      {"x|1,x|2\n", "--separator", {.separator = "comma"}, "x|1>x|2;"},
      {"from,to,date\na,b,02/01/1970\n",
       "--time-format",
       {.time_format = "%d/%m/%Y"},
       "a>b@86400;"},
      {"from,to,date\na,b,19700102\n",
       "--time-format",
       {.time_format = "seconds"},
       "a>b@19700102;"},
      {"from,to,date\na,b,45429.5\n",
       "--time-format spreadsheet",
       {.time_format = "spreadsheet"},
       "a>b@1715947200;"},
      {"1 2 0,5\n", "--separator", {.time_column = "none", .separator = "space"}, "1>2;"},
      {",0,1\n0,a,b\n", "--source-column", {.source_column = "2", .target_column = "3"}, "a>b;"},
      {"from,to,start,end\na,b,1,2\n",
       "--source-column",
       {.source_column = "from", .target_column = "to"},
       "a>b;"},
      {"1,500000000,600000000\n2,700000000,600000000\n",
       "--source-column",
       {.source_column = "2", .target_column = "3", .time_column = "none"},
       "500000000>600000000;700000000>600000000;"},
      {"(1, 2)\n", "--exact-ids", {.exact_ids = true}, "(1>2);"},
      {"1.0,2.0\n", "--exact-ids", {.exact_ids = true}, "1.0>2.0;"},
      {"a,Zo\xeb\n", "--encoding", {.encoding = "latin1"}, "a>Zoë;"},
  };
  for (const Doubt& doubt : doubts) {
    EXPECT_THAT(Read(doubt.file), HasSubstr(doubt.flag));
    EXPECT_EQ(Read(doubt.file, doubt.settled), doubt.links);
  }
}

TEST(EdgeReader, RefusesByNameWhatItWouldMisread) {
  const std::map<std::string, std::string> files = {
      {"<?xml version=\"1.0\"?>\n<graphml>", "GraphML"},
      {"# made by hand\ngraph\n[\n node [ id 1 ]", "GML"},
      {"*Vertices 2\n1 \"a\"\n", "Pajek"},
      {"PAR1\x15\x04", "Parquet"},
      {"PK\x03\x04", "spreadsheet"},
      {"[\n  {\"source\": \"a\"}\n]", "JSON array"},
      {"% bip unweighted\n1 1\n", "bipartite"},
      {"%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "not square"},
      {"%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 3\n", "promised 2"},
      {Gzipped("a,b\nb,c\n").substr(0, 20), "cut short"},
  };
  for (const auto& [file, name] : files) EXPECT_THAT(Read(file), HasSubstr(name));
}

TEST(EdgeReader, NamesTheLineOfABadRowOrSkipsIt) {
  const std::map<std::string, std::string> rows = {
      {"c", "has 1 column instead of 2"},
      {"Smith, Jo,c", "has 3 columns instead of 2"},
      {"c,", "the id \"\" is empty"},
      {"\\N,c", "the id \"\\N\" is SQL's missing value"},
      {"1.23457E+11,c", "the id \"1.23457E+11\" looks like a number"},
  };
  for (const auto& [row, fault] : rows) {
    const std::string file = "a,b\r\n\r\n" + row + "\r\nb,c\r\n";
    EXPECT_THAT(Read(file), HasSubstr("edges, line 3: " + fault));
    EXPECT_EQ(Read(file, {.skip_bad_rows = true}), "a>b;b>c;");
  }
  EXPECT_THAT(Read("a,b\n\"c,d\ne,f\n", {.skip_bad_rows = true}),
              HasSubstr("line 2: opens a quote"));
  EXPECT_THAT(Read("source,target,type\na,b,Directed\nb,c,Undirected\n"),
              HasSubstr("line 3: mixes"));
}

TEST(EdgeReader, AStrayQuoteDoesNotSwallowRows) {
  EXPECT_THAT(Read("from\tto\tnote\na\tb\t\"Best\nb\tc\tx\nc\td\t6 2\"\n"),
              HasSubstr("line 2: opens a quote"));
}

TEST(ReadIds, ReadsOneColumnOfCsvOrExactLines) {
  const TempFolder folder;
  const std::string path = folder.Write("ids", "id\r\n\"josé \"\"J\"\"\"\n\n Smith, Jo\n");
  std::string ids;
  const auto add = [&](std::string_view id) {
    ids.append(id) += ';';
    return absl::OkStatus();
  };
  EXPECT_EQ(Must(ReadIds(path, {}, add)), "id");
  EXPECT_EQ(Must(ReadIds(path, {.exact_ids = true}, add)), "");
  EXPECT_EQ(ids, R"(josé "J";Smith, Jo;id;"josé ""J"""; Smith, Jo;)");
  EXPECT_THAT(ReadIds(folder.Write("two", "frank,2024\n"), {}, add),
              FailsSaying("several columns"));
}

TEST(EdgeReader, TheFuzzTargetAcceptsEveryPrefixOfItsSeeds) {
  int seeds = 0;
  for (const auto& entry : std::filesystem::directory_iterator(LINKREC_FUZZ_SEEDS)) {
    const std::string bytes = ReadFile(entry.path());
    for (size_t size = 0; size <= bytes.size(); ++size) {
      EXPECT_EQ(LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes.data()), size), 0);
    }
    ++seeds;
  }
  EXPECT_GT(seeds, 5);
}

}  // namespace
}  // namespace linkrec

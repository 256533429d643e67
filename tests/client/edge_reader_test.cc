#include "client/files/edge_reader.h"

#include <zlib.h>

#include <ctime>

#include "client/files/cell_values.h"
#include "core/base/limits.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace linkrec {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// Returns "undirected " if the file says so, then the links as "source>target@time;", and then the
// message of any failure.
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
    links += fmt::format("{}{}{}{};", link.source, options.id_list ? "" : ">", link.target,
                         link.time ? fmt::format("@{}", *link.time) : "");
  }
}

// This does the same for a list of ids that is to be stored.
std::string ReadIds(std::string_view contents, FileOptions options = {}) {
  options.time_column = "none";
  options.id_list = true;
  options.use = RowUse::kRules;
  return Read(contents, options);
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
      "+---+---+\n| a | b |\n| b | c |\n+---+---+\n2 rows in set (0.01 sec)\n",
      "```\n| src | dst |\n|---|---|\n| a | b |\n| b | c |\n```\n",
      "a\tb\nb\tc\n\\.\n",
      "[{\"to\": \"b\", \"from\": \"a\", \"x\": [\"]\\\"}\"]},{\"from\":\"b\",\"to\":\"c\"}]",
      "[\n {\n  \"from\": \"a\",\n  \"to\": \"b\"\n },\n {\"from\":\"b\",\"to\":\"c\"}\n]\n",
      Gzipped("a,b\n") + Gzipped("b,c\n"),
  };
  for (const std::string& file : files) EXPECT_EQ(Read(file), "a>b;b>c;") << file;
  EXPECT_EQ(Read(""), "");
  EXPECT_EQ(Read("```json\n[ ]\n```\n"), "");
}

TEST(EdgeReader, MatchesNamesByTheirWords) {
  for (const std::string header :
       {"member_id_2,member_id_1", "toCompanyId,fromCompanyId", "followeeid,followerid",
        "Node B,Node A", "Account2.id,Account1.id", "profile,Followed By", "dst_uuid,src_uuid",
        "followed_screen_name,user_screen_name", "recipient_id,sender_id"}) {
    EXPECT_EQ(Read(header + "\n2,1\n"), "1>2;") << header;
  }
  for (const std::string header : {"follower_count,following_count", "start_date,end_date", "a,b",
                                   "user_id,followed_topic_id"}) {
    EXPECT_THAT(Read(header + "\n2,1\n"), HasSubstr("cannot tell who follows whom")) << header;
  }
  EXPECT_EQ(Read("from,to,updated_at,Date Followed,timestamp\na,b,1,2,3\n"), "a>b@2;");
}

TEST(EdgeReader, KeepsEveryByteOfAnExport) {
  EXPECT_EQ(Read("source\ttarget\ttime\n# a\t\"b, c\" \t\nsource\ttarget\t20240517\nNULL\t--\t\n"),
            "# a>\"b, c\" ;source>target@20240517;NULL>--;");
  EXPECT_EQ(Read("#a,b\nb,#d\n"), "#a>b;b>#d;");
}

TEST(EdgeReader, DecodesAcrossChunks) {
  std::string file = "\xff\xfe";
  std::string expected;
  for (int i = 0; i < 20'000; ++i) {
    file += "\x3d\xd8\x00\xde,\0\xeb\0\r\0\n\0x\0,\0y\0\n\0"s;
    expected += "😀>ë;x>y;";
  }
  EXPECT_TRUE(Read(file, {.no_header = true}) == expected);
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
  for (const char* time :
       {"1715938200", "1715938200.75", "1715938200999", "2024-05-17T09:30:00Z",
        "2024-05-17T11:30+02:00", "2024-05-17 09:30:00.25+00", "2024-05-17 04:30:00 -0500",
        "2024-05-17 09:30:00 UTC", "2024/05/17 09:30", "17.05.2024 09:30", "May 17, 2024 9:30 AM",
        "1715938200999999", "1715938200500000000", "Fri, 17 May 2024 09:30:00 GMT",
        "Fri May 17 11:30:00 +0200 2024"}) {
    EXPECT_EQ(ParseTime(time).value_or(0), 1715938200) << time;
  }
  EXPECT_EQ(Must(ParseTime("17/05/2024", "%d/%m/%Y")), 1715904000);
  EXPECT_EQ(Must(ParseTime("20240517", "%E4Y%m%d")), 1715904000);
  EXPECT_EQ(Read("a,b,2020-01-01\n", {.time_column = "none"}), "a>b;");
  EXPECT_FALSE(ParseTime("17.05.2024", "%d/%m/%Y").ok());
  EXPECT_FALSE(ParseTime("17/05/24", "%d/%m/%Y").ok());
  EXPECT_EQ(Read("from,to,date\na,b,0000-00-00\n"), "a>b;");
  EXPECT_EQ(Read("a b {}\nb c {'w': [1, 2], 'since': '1970-01-02'}\n"), "a>b;b>c@86400;");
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
      {",0,1\n0,a,b\n",
       "--header",
       {.source_column = "2", .target_column = "3", .header = true},
       "a>b;"},
      {"fan,idol\na,b\nb,c\n",
       "--header",
       {.source_column = "1", .target_column = "2", .header = true},
       "a>b;b>c;"},
      {"#fan,idol\na,b\n",
       "--header",
       {.source_column = "1", .target_column = "2", .header = true},
       "a>b;"},
      {"0,1\n5,6\n",
       "--header",
       {.source_column = "1", .target_column = "2", .header = true},
       "5>6;"},
      {"a,b\nc,d\n", "--no-header", {.no_header = true}, "a>b;c>d;"},
      {"node1,node2\nnode3,node4\n",
       "--no-header",
       {.no_header = true},
       "node1>node2;node3>node4;"},
      {"a b\n#c a\n", "--exact-ids", {.exact_ids = true}, "a>b;#c>a;"},
      {"from,to,met\na,b,\nb,c,1970-01-02\n",
       "--time-column 'met'",
       {.time_column = "met"},
       "a>b;b>c@86400;"},
      {"from,to,status\na,b,1\nb,c,2\nc,d,3\n",
       "--where 'status=VALUE'",
       {.where = {"Status=1", "status=3"}},
       "a>b;c>d;"},
      {"from,to,state\na,b,Ohio\nb,c,Utah\n",
       "--ignore-column 'state'",
       {.ignored_columns = {"state"}},
       "a>b;b>c;"},
      {"from,to,deletedAt\na,b,2020-01-01\nb,c,\\N\n",
       "--where 'deletedAt='",
       {.where = {"deletedAt="}},
       "b>c;"},
      {"from,to,how\na,b,follow\nb,c,Block\n",
       "--where 'how=VALUE'",
       {.where = {"how=follow"}},
       "a>b;"},
      {"from,to,rating,kind\na,b,0,x\nb,c,2,x\nc,d,2,y\n",
       "--where 'rating>0'",
       {.where = {"rating>0", "kind=x"}},
       "b>c;"},
      {"from,to,is_active\na,b,f\n", "--where 'is_active=VALUE'", {.where = {"is_active=t"}}, ""},
      {"1 2 0.5\n2 3 -0.5\n", "--where '3>0'", {.where = {"3>0"}}, "1>2;"},
      {"source\ttarget\ttime\ttype\na\tb\t\tlike\nb\tc\t\tfan\n",
       "--where 'type=VALUE'",
       {.where = {"type=fan"}},
       "b>c;"},
      {"source,target,is_following\na,b,true\nb,c,false\n",
       "--where",
       {.where = {"is_following=true"}},
       "a>b;"},
      {"source,target,relation\na,b,follow\nb,c,mute\n",
       "--where",
       {.where = {"relation=follow"}},
       "a>b;"},
      {"source;target;weight\na;b;0,5\nb;c;-1,5\n",
       "--ignore-column",
       {.ignored_columns = {"weight"}},
       "a>b;b>c;"},
      {"source,target,time,end_date\na,b,5,\nb,c,6,2024-05-17\n",
       "--where 'end_date='",
       {.where = {"end_date="}},
       "a>b@5;"},
      {"blocker_id,blocked_id\n1,2\n",
       "names rules",
       {.source_column = "1", .target_column = "2"},
       "1>2;"},
      {"'a','b'\n", "--exact-ids", {.exact_ids = true}, "'a'>'b';"},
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
      {"[[1, 2]]", "JSON array"},
      {"[{\"from\": 1, \"to\": 2},\n", "breaks off"},
      {"{\"nodes\": [], \"links\": [{\"source\": 1, \"target\": 2}]}", "JSON document"},
      {"0 1 1\n1 0 0\n1 0 0\n", "adjacency matrix"},
      {"% sym dynamic\n1 2 1 5\n", "-1 removes a link"},
      {"% bip unweighted\n1 1\n", "bipartite"},
      {"%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "not square"},
      {"%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 3\n", "ends at entry 1 of 2"},
      {Gzipped("a,b\nb,c\n").substr(0, 20), "cut short"},
  };
  for (const auto& [file, name] : files) EXPECT_THAT(Read(file), HasSubstr(name));
}

TEST(EdgeReader, NamesTheLineOfABadRowOrSkipsIt) {
  const std::map<std::string, std::string> rows = {
      {"c", "has 1 column instead of 2"},
      {"Smith, Jo,c", "has 3 columns instead of 2"},
      {"c,", "the id \"\" is empty"},
      {"\\N,c", "the id \"\\N\" stands for a missing value"},
      {"\"1,024\",c", "the id \"1,024\" looks like a number"},
      {"c,->", "the id \"->\" is only a dash or an arrow"},
      {"2e+06,c", "the id \"2e+06\" looks like a number"},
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

TEST(EdgeReader, AsksNothingWithoutCause) {
  EXPECT_EQ(Read("1,2\n3,4\n"), "1>2;3>4;");
  EXPECT_EQ(Read("a@x,b@x\nc@x,d@x\n"), "a@x>b@x;c@x>d@x;");
  EXPECT_EQ(Read("a,b,1970-01-02\nc,d,1970-01-02\n"), "a>b@86400;c>d@86400;");
  EXPECT_EQ(Read("1 2\n#3 4\n5 6\n"), "1>2;5>6;");
  EXPECT_EQ(Read("a,b\nc,d\n", {.use = RowUse::kQuery}), "a>b;c>d;");
  EXPECT_EQ(Read("from,to,type,notify,deleted_at,accepted_at\na,b,x,t,,2020-01-01\n"
                 "c,d,x,f,NULL,2021-01-01\n",
                 {.time_column = "none"}),
            "a>b;c>d;");
  EXPECT_EQ(Read("from,to,type\na,b,block\n", {.use = RowUse::kRules}), "a>b;");
}

TEST(EdgeReader, WeighsTheWholeFile) {
  std::string table = "fan,idol\n";
  std::string objects;
  for (int i = 0; i < 1000; ++i) {
    table += "a,b\n";
    objects += "{\"from\": 1, \"to\": 2}\n";
  }
  EXPECT_THAT(Read(table), HasSubstr("line 1: may be a header"));
  EXPECT_THAT(Read(table + "b,fan\n"), testing::EndsWith("a>b;b>fan;"));
  objects += "{\"from\": 3, \"to\": 4, \"removed\": true}\n";
  EXPECT_THAT(Read(objects), HasSubstr("line 1001: \"removed\" is \"true\""));
  EXPECT_THAT(Read(objects, {.where = {"removed="}}), testing::EndsWith("1>2;"));
}

TEST(EdgeReader, FailsIfEveryRowIsBad) {
  EXPECT_THAT(Read("src;dst\na,b\n", {.skip_bad_rows = true}),
              testing::AllOf(HasSubstr("every row is bad"), HasSubstr("line 2: has 1 column")));
}

TEST(EdgeReader, ALinkFromTheFutureIsABadRowButARuleMayEndThen) {
  const int64_t limit = std::time(nullptr) + kMaxSecondsAhead;
  const std::string file = fmt::format("a,b,{}\nb,c,{}\n", limit, limit + 3600);
  EXPECT_THAT(Read(file), testing::ContainsRegex("line 2: the time .* more than a day ahead"));
  EXPECT_EQ(Read(file, {.skip_bad_rows = true}), fmt::format("a>b@{};", limit));
  EXPECT_EQ(Read(file, {.use = RowUse::kRules}),
            fmt::format("a>b@{};b>c@{};", limit, limit + 3600));
}

TEST(IdList, IsReadAsAnyTable) {
  for (const char* file :
       {"7\n8", "account\n7\n#gone\n8\n", "+--+\n| who |\n+--+\n| 7 |\n| 8 |\n+--+\n",
        " who\n-----\n   7\n   8\n(2 rows)\n", "sep=;\n# private\nmemberId;\n7;\n8;\n", "7,\n8\n",
        "{\"id\": 7}\n{\"id\": 8}\n", "screen_name\n\"7\"\n\n8\n"}) {
    EXPECT_EQ(ReadIds(file), "7;8;") << file;
  }
  EXPECT_EQ(ReadIds("al\n#b\nidp|1\nc d\n"), "al;#b;idp|1;c d;");
  const std::string file = "id\r\n\"josé \"\"J\"\"\"\n\n Smith, Jo\n";
  EXPECT_EQ(ReadIds(file), "josé \"J\";Smith, Jo;");
  EXPECT_EQ(ReadIds(file, {.exact_ids = true}), R"(id;"josé ""J"""; Smith, Jo;)");
}

TEST(IdList, NamesTheFlagThatSettlesADoubt) {
  EXPECT_THAT(ReadIds("frank,2024\n"), HasSubstr("several columns"));
  EXPECT_THAT(ReadIds("7 al\n8 bo\n"), HasSubstr("several columns"));
  const std::string accounts = "id,name,private\n1,al,t\n2,bo,f\n";
  EXPECT_THAT(ReadIds(accounts), HasSubstr("--column"));
  EXPECT_EQ(ReadIds(accounts, {.source_column = "name", .where = {"private=t"}}), "al;");
  for (const char* file : {"admin\n7\n", "user\nal\n", "Closed in May\nal\n"})
    EXPECT_THAT(ReadIds(file), HasSubstr("line 1: may be a header")) << file;
  EXPECT_EQ(ReadIds("admin\n7\n", {.no_header = true}), "admin;7;");
  EXPECT_EQ(ReadIds("admin\n7\n", {.header = true}), "7;");
  EXPECT_THAT(ReadIds("id\n1.0\n"), HasSubstr("--exact-ids --column 1"));
  EXPECT_EQ(ReadIds("id\n1.0\n", {.source_column = "1", .exact_ids = true}), "1.0;");
  EXPECT_THAT(ReadIds("┌───┐\n│ 7 │\n"), HasSubstr("drawn table"));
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

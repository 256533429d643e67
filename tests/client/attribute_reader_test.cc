#include "client/files/attribute_reader.h"

#include "client/files/cell_lists.h"
#include "fmt/format.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Given {
  AttributeOptions flags;
  FileOptions file;
  // The graph has these already.
  std::vector<FileAttribute> known = {{"lang"}, {"age", ValueKind::kNumber}};
  HeldAttributes::Limits limits;
};

absl::StatusOr<AttributeFile> Open(std::string_view contents, const Given& given) {
  const TempFolder folder;
  return ReadAttributeFile(
      folder.Write("users", contents), given.file, given.flags, given.known,
      [](std::optional<double>) {}, given.limits);
}

// Returns "node.attribute=text|text;" or "node.attribute=#number;" for all, or else the failure.
std::string Read(std::string_view contents, const Given& given = {}) {
  const auto file = Open(contents, given);
  if (!file.ok()) return std::string(file.status().message());
  std::string all;
  EXPECT_OK(file->values.ForEach([&](const HeldAttributes::Group& group) {
    all += fmt::format("{}.{}={}{};", group.node, file->attributes[group.attribute].name,
                       fmt::join(group.values.texts, "|"),
                       group.values.number ? fmt::format("#{}", *group.values.number) : "");
    return absl::OkStatus();
  }));
  return all;
}

std::string RemarksOn(std::string_view contents, const Given& given = {}) {
  return fmt::format("{}", fmt::join(Must(Open(contents, given)).remarks, "\n"));
}

TEST(AttributeReader, ReadsTheSameValuesHoweverTheyAreSaved) {
  for (const char* file : {
           "node\tattribute\tvalue\na\tlang\tno\na\tage\t31\nb\tlang\t\nb\tage\t4.5\n",
           "Value;Node;Attribute\r\n31;a;age\r\n4.5;b;age\r\nNULL;b;lang\r\nno;a;lang\r\n",
           "user_id,key,value,note\na,lang,no,x\na,lang,no,y\nb,lang,,\nb,age,4.5,\na,age,31,\n",
           "id,lang,age\na,no,31\nb,,4.5\n",
           "\xef\xbb\xbfUser table\n\nuserId;lang;age;\n\"a\"; no ;31;\n;;;\nb;\\N;4.5;\n",
           ",username,lang,age\n0,a,no,31.0\n1,b,NaN,4.5\n",
           " id | lang | age\n----+------+----\n a  | no   | 31\n b  |      | 4.5\n(2 rows)\n",
           "| id | lang | age |\n|--|--|--|\n| a | no | 31 |\n| b | NULL | 4.5 |\n",
           R"([{"id": "a", "lang": "no", "age": 31}, {"id": "b", "lang": null, "age": "4.5"}])",
           R"({"id": "a", "lang": ["no"], "age": 31}
              {"id": "b", "lang": [], "age": 4.5})",
           R"(node  attribute  value  kind
              a     lang       no     text
              a     age        31     number
              b     lang       -      text
              b     age        4.5    number)",
       }) {
    EXPECT_EQ(Read(file), "a.lang=no;a.age=#31;b.lang=;b.age=#4.5;") << file;
  }
}

TEST(AttributeReader, GathersTheRowsOfANodeWhereverTheyAre) {
  EXPECT_EQ(Read("node,attribute,value\na,tag,x\nb,tag,y\na,lang,de\na,tag,\na,tag,y\na,tag,x\n"),
            "a.lang=de;a.tag=x|y;b.tag=y;");
  EXPECT_EQ(Read("a,tag,x\nb,tag,y\n", {.file = {.no_header = true}}), "a.tag=x;b.tag=y;");
  EXPECT_THAT(Read("id,age\na,3\nb,4\na,3\na,5\n"),
              HasSubstr(R"(line 5: leaves "a" with 2 values of "age")"));
  std::string many = "id,tag\n";
  for (int i = 0; i < 1000; ++i) many += fmt::format("a,{}\n", i);
  EXPECT_OK(Open(many + "a,7\n", {}));
  EXPECT_THAT(Read(many + "a,1000\n"), HasSubstr("line 1002: leaves \"a\" with 1001 values"));
}

TEST(AttributeReader, AnObjectLeavesAloneWhatItDoesNotName) {
  EXPECT_EQ(Read("{\"id\": 1, \"lang\": \"\"}\n{\"id\": 2, \"bot\": true}\n"),
            "1.lang=;2.bot=true;");
}

TEST(AttributeReader, FindsTheIdsOrAsks) {
  EXPECT_EQ(Read("tenant_id,user_id\nt,a\n"), "a.tenant_id=t;");
  EXPECT_EQ(Read("username,id\nann,1\n"), "1.username=ann;");
  EXPECT_THAT(Read("id,user_id,lang\n1,a,de\n"), HasSubstr("\"id\" or in \"user_id\"; choose one"));
  EXPECT_THAT(Read("who,lang\na,de\n"), HasSubstr("line 1: names no column of ids"));
  EXPECT_EQ(Read("who,lang\na,de\n", {.file = {.source_column = "who"}}), "a.lang=de;");
  EXPECT_THAT(Read("a,lang,de\nb,lang,en\n"), HasSubstr("--no-header"));
  EXPECT_THAT(Read("id,lang\nNULL,de\n"), HasSubstr("line 2: the id \"NULL\""));
  EXPECT_THAT(Read("id,lang,age\na,de,1\nb,de\n"), HasSubstr("line 3: has 2 columns instead of 3"));
  EXPECT_THAT(Read("node,name,value\na,lang,de\n"), HasSubstr("only one of the columns"));
  EXPECT_THAT(Read(""), HasSubstr("is empty"));
}

TEST(AttributeReader, NeverLosesAValueSilently) {
  const std::string table = "id,lang\na,NA\nb,N/A\n";
  EXPECT_THAT(Read(table, {.file = {.skip_bad_rows = true}}),
              AllOf(HasSubstr("line 2"), HasSubstr("--missing NA"), HasSubstr("--not-missing NA")));
  EXPECT_EQ(Read(table, {{.not_missing = {"NA"}}}), "a.lang=NA;b.lang=;");
  EXPECT_EQ(Read(table, {{.missing = {"NA"}, .not_missing = {"N/A"}}}), "a.lang=;b.lang=N/A;");
  EXPECT_THAT(RemarksOn(table, {{.missing = {"NA"}}}), HasSubstr("took N/A for a missing value"));
  EXPECT_EQ(Read("id,age\na,NA\n"), "a.age=;");
  EXPECT_EQ(Read(R"({"id": "a", "lang": "NULL"})"), "a.lang=NULL;");
  const std::string rows = "node,attribute,value\na,country,NA\n";
  EXPECT_EQ(Read(rows), "a.country=NA;");
  EXPECT_THAT(RemarksOn(rows), HasSubstr("--missing NA"));
}

TEST(AttributeReader, NumbersStayTextAndDatesAreAskedAbout) {
  EXPECT_EQ(Read("id,year,org\na,2008,1715938200\n"), "a.year=2008;a.org=1715938200;");
  EXPECT_EQ(Read("id,year\na,2008\n", {{.numbers = {"year"}}}), "a.year=#2008;");
  EXPECT_THAT(Read("id,year\na,2008.0\n"), HasSubstr("--number 'year'"));
  const std::string dates = "id,seen\na,\nb,1970-01-02\nc,1970-01-01 00:00:07\n";
  EXPECT_THAT(Read(dates),
              AllOf(HasSubstr("line 3"), HasSubstr("--time 'seen'"), HasSubstr("--text 'seen'")));
  EXPECT_EQ(Read(dates, {{.times = {"seen"}}}), "b.seen=#86400;c.seen=#7;");
  EXPECT_THAT(Read(dates, {{.texts = {"seen"}}}), HasSubstr("b.seen=1970-01-02;"));
  EXPECT_THAT(Read(dates + "d,never\n"), HasSubstr("d.seen=never;"));
  EXPECT_THAT(Read("id,seen\na,05/06/2024\n", {{.times = {"seen"}}}), HasSubstr("--time-format"));
  EXPECT_THAT(Read("id,age\na,\"1,5\"\n"),
              HasSubstr("line 2: the value \"1,5\" of \"age\" is not"));
  EXPECT_THAT(Read("id,lang\na,1\n", {{.numbers = {"lang"}}}),
              HasSubstr("is a text attribute of the graph"));
  EXPECT_THAT(Read("node,attribute,value,kind\na,x,1,number\nb,x,1,text\n"), HasSubstr("line 3"));
  EXPECT_THAT(Read(dates, {{.times = {"sen"}}}), HasSubstr("--time names \"sen\""));
}

TEST(AttributeReader, SaysHowToLeaveColumnsOut) {
  const std::string table = "id,email,bio,lang\na,a@x.example,\"two\nlines\",de\nb,,,en\n";
  EXPECT_THAT(Read(table), AllOf(HasSubstr("line 2"), HasSubstr("--ignore-column 'bio'"),
                                 HasSubstr("--attribute")));
  EXPECT_EQ(Read(table, {.file = {.skip_bad_rows = true}}), "b.lang=en;");
  EXPECT_EQ(Read(table, {{.chosen = {"lang"}}, {.where = {"lang=de"}}}), "a.lang=de;");
  EXPECT_THAT(RemarksOn(table, {.file = {.ignored_columns = {"bio"}}}),
              HasSubstr(R"(attributes "lang" (text), "email" (text); ignored "bio")"));
  EXPECT_THAT(Read("id,a=b\na,1\n"), HasSubstr("--ignore-column '2'"));
  EXPECT_THAT(Read("id,x,x\na,1,2\n"), HasSubstr("two columns \"x\""));
  EXPECT_THAT(Read(R"({"id": "a", "prefs": {"x": 1}})"), HasSubstr("--ignore-column 'prefs'"));
  EXPECT_THAT(Read("id,city\na,K\xf6ln\n"), HasSubstr("--encoding"));
}

TEST(AttributeReader, SplitsListsOnlyWhenItIsSure) {
  EXPECT_EQ(Read("id\ttag\na\t[\"x\", 2]\nb\tx, y\n"), "a.tag=x|2;b.tag=x, y;");
  EXPECT_THAT(Read("id\ttag\na\t{x,y}\n"), HasSubstr("--list 'tag'"));
  EXPECT_EQ(Read("id\ttag\na\t{x,y}\n", {{.lists = {"tag"}}}), "a.tag=x|y;");
  EXPECT_EQ(Read("id\ttag\na\t[1]\n", {{.texts = {"tag"}}}), "a.tag=[1];");
  for (const char* list : {"a, b c", "a;b c;", "a|b c", R"({a,NULL,"b c"})", R"(['a', "b\ c"])",
                           R"(["a", null, "b\u0020c"])"}) {
    Cells items;
    EXPECT_TRUE(AddListItems(list, items)) << list;
    EXPECT_THAT(items, ElementsAre("a", "b c")) << list;
  }
  for (const char* list : {"{{a},{b}}", "[[1]]", "{\"a}", R"({"a": 1})"}) {
    Cells items;
    EXPECT_FALSE(AddListItems(list, items)) << list;
  }
}

TEST(AttributeReader, TakesItsOwnExportExactly) {
  EXPECT_EQ(Read("node\tattribute\tvalue\tkind\nNULL\tx\t \"NA\" \ttext\n#a\tx\t[1]\ttext\n"
                 "#a\tday\t2024-05-17\ttext\n#a\tseen\t45429\ttime\n"),
            "NULL.x= \"NA\" ;#a.x=[1];#a.day=2024-05-17;#a.seen=#45429;");
}

TEST(AttributeReader, StopsAtTheLineThatIsBeyondALimit) {
  std::string rows = "node,attribute,value\n";
  for (int i = 0; i < 5000; ++i) rows += fmt::format("{:0256},a{},x\n", i, i % 62);
  EXPECT_OK(Open(rows, {}));
  EXPECT_THAT(Read(rows + "n,more,x\n"), HasSubstr("line 5002: \"more\" is beyond the 64"));
  EXPECT_THAT(Read(rows, {.limits = {.values = 100}}), HasSubstr("line 102: is beyond the 100"));
  EXPECT_THAT(Read(rows, {.limits = {.mebibytes = 1}}), HasSubstr("beyond the 1 MiB"));
}

}  // namespace
}  // namespace linkrec

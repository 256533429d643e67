#include "core/base/text.h"

#include "gtest/gtest.h"

namespace linkrec {
namespace {

TEST(IdFault, AcceptsAnyPrintableText) {
  for (const char* id : {"a", "007", " spaced ", "Zoë", "孙悟空", "#\"',;\\", "👩‍🔬"}) {
    EXPECT_EQ(IdFault(id), nullptr) << id;
  }
  EXPECT_EQ(IdFault(std::string(256, 'x')), nullptr);
}

TEST(IdFault, NamesWhatIsWrong) {
  EXPECT_STREQ(IdFault(""), "is empty");
  EXPECT_STREQ(IdFault(std::string(257, 'x')), "is longer than 256 bytes");
  for (const char* id : {"a\tb", "a\n", "\x1b[2J", "\x7f", "\xc2\x9b"}) {
    EXPECT_STREQ(IdFault(id), "contains a control character");
  }
  EXPECT_STREQ(IdFault(std::string("a\0b", 3)), "contains a control character");
  // Latin-1, a cut sequence, an overlong form and a surrogate.
  for (const char* id : {"Zo\xeb", "\xe5\xad", "\xc0\xaf", "\xed\xa0\x80"}) {
    EXPECT_STREQ(IdFault(id), "is not UTF-8 text");
  }
}

TEST(Printable, EscapesWhatATerminalWouldActOn) {
  EXPECT_EQ(Printable("Zoë\x1b[2J\n\xff"), "Zoë\\u001b[2J\\u000a\\xff");
  EXPECT_EQ(Printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
}

TEST(Quoted, CutsLongTextBetweenCharacters) {
  std::string text;
  for (int i = 0; i < 64; ++i) text += "é";
  EXPECT_EQ(Quoted(text), '"' + text + '"');
  EXPECT_EQ(Quoted(text + "é"), '"' + text + "...\"");
}

TEST(DisplayWidth, CountsColumnsNotBytes) {
  EXPECT_EQ(DisplayWidth("Zoë"), 3);
  EXPECT_EQ(DisplayWidth("孙悟空"), 6);
}

}  // namespace
}  // namespace linkrec

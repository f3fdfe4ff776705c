#include "support/text/atomic_file.hpp"
#include "support/text/fields.hpp"
#include "support/text/text_file.hpp"
#include "tests/helpers.hpp"
#include "tests/readers/readers.hpp"

namespace tailbound {
namespace {

using namespace std::string_literals;

TEST(TextFiles, EveryEncodingGivesTheSameText) {
  for (const std::string& bytes : {"\xef\xbb\xbf\xc3\xa9\r\nb\r\n"s, "\xc3\xa9\r\x1b[1;32mb\x1b[0m\r"s,
                                   "\xff\xfe\xe9\0\r\0\n\0b\0\n\0"s, "\xfe\xff\0\xe9\0\n\0b\0\n"s}) {
    EXPECT_EQ(decode_text("f", bytes).text, "\xc3\xa9\nb\n");
  }
}

TEST(TextFiles, WhatIsNotTextIsNamed) {
  EXPECT_REFUSED(decode_text("f", "\x1f\x8b\x08"), "gzip file is cut short");
  EXPECT_REFUSED(decode_text("f", readers::gzipped("a b\n").replace(11, 1, "?") + "more"), "gzip file is damaged");
  EXPECT_REFUSED(decode_text("f", "\x28\xb5\x2f\xfd"), "zstdcat");
  EXPECT_REFUSED(decode_text("f", "abc\0def"s), "not text");
}

TEST(Fields, QuotesProtectSeparators) {
  std::vector<std::string_view> fields;
  ASSERT_TRUE(split_fields(R"("a,""b""", c ,, d # note)", {','}, fields));
  EXPECT_THAT(fields, testing::ElementsAre(R"(a,""b"")", "c", "", "d"));
  EXPECT_EQ(undoubled(fields[0]), R"(a,"b")");
  EXPECT_FALSE(split_fields("\"open,b", {','}, fields));
}

TEST(AtomicFiles, ReplaceThroughALinkAndLeaveNoDraft) {
  const Sandbox box;
  std::filesystem::create_symlink(box.write("real", "old"), box.path("link"));
  write_atomically(box.path("link"), "new");
  EXPECT_EQ(box.read("real"), "new");
  EXPECT_THAT(box.files(), testing::UnorderedElementsAre("real", "link"));
}

}  // namespace
}  // namespace tailbound

#include "support/text/lists.hpp"
#include "support/text/spec.hpp"
#include "tests/helpers.hpp"

namespace tailbound {
namespace {

using testing::ElementsAre;

TEST(Units, QuantitiesAreInSiUnits) {
  EXPECT_EQ(parse_quantity("2.5us", Unit::seconds), 2.5e-6);
  EXPECT_EQ(parse_quantity("2.5\u00b5s", Unit::seconds), 2.5e-6);
  EXPECT_EQ(parse_quantity("5min", Unit::seconds), 300);
  EXPECT_EQ(parse_quantity("4KiB", Unit::bytes), 4096);
  EXPECT_EQ(parse_quantity("5.5GB", Unit::bytes), 5.5e9);
  EXPECT_EQ(parse_quantity("25GB/s", Unit::bytes_per_second), 25e9);
  EXPECT_EQ(parse_quantity("400Gb/s", Unit::bytes_per_second), 50e9);
  EXPECT_EQ(parse_quantity("400Gbps", Unit::bytes_per_second), 50e9);
  EXPECT_EQ(parse_quantity("2%", Unit::number), 0.02);
  EXPECT_EQ(parse_quantity("128Ki", Unit::count), 131072);
  EXPECT_EQ(parse_quantity("1.1k", Unit::count), 1100);
}

TEST(Units, ARefusalNamesTheValue) {
  for (const char* text : {"5GB", "nan", "inf", "-1s", "1e999", "1s1"})
    EXPECT_REFUSED(read_quantity("--mean", text, domains::duration), text);
  EXPECT_REFUSED(read_quantity("--ranks", "2.5", domains::count), "whole");
}

TEST(Lists, RangesAddOrMultiply) {
  EXPECT_THAT(read_list("", "3,8:64:x2", domains::count), ElementsAre(3, 8, 16, 32, 64));
  EXPECT_THAT(read_list("", "0.02:0.1:+0.04", domains::share), ElementsAre(0.02, 0.06, 0.1));
}

TEST(Lists, EndlessAndAmbiguousOnesAreRefused) {
  for (const char* text : {"1:1e12:+1", "1:8:x1", "0:8:x2", "8:1:+1", "1:8", "100,000"})
    EXPECT_REFUSED(read_list("", text, domains::count), text);
}

TEST(Specs, ValuesCombineInTheOrderOfTheKeys) {
  const std::vector<Key> keys{{"a", domains::count, true}, {"b", domains::share}};
  std::vector<std::string> specs;
  for (const Settings& settings : read_settings("", "B=1%,2%, a=1:2:+1", keys)) specs.push_back(settings.spec("x"));
  EXPECT_THAT(specs, ElementsAre("x:a=1,b=0.01", "x:a=1,b=0.02", "x:a=2,b=0.01", "x:a=2,b=0.02"));
  EXPECT_REFUSED(read_settings("", "b=0", keys), "a= is missing");
  EXPECT_REFUSED(read_settings("", "a=1,a=2", keys), "twice");
  EXPECT_REFUSED(read_settings("", "c=1", keys), "'c'");
}

}  // namespace
}  // namespace tailbound

#include "tests/helpers.hpp"
#include "tests/readers/readers.hpp"

namespace tailbound::readers {
namespace {

class Readers : public testing::TestWithParam<Reader> {};

TEST_P(Readers, GiveBackWhatWasWrittenHoweverItIsSaved) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const Sample sample = GetParam().write(dice);
    SCOPED_TRACE(sample.text);
    ASSERT_EQ(GetParam().read(file_with(sample.text)), sample.meaning);
    ASSERT_EQ(GetParam().read(file_with(respelled(GetParam(), sample.text, dice))), sample.meaning) << "seed " << seed;
  }
}

TEST_P(Readers, ReadADamagedFileOrRefuseItInOneLine) {
  int refused = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    std::string text = GetParam().write(dice).text;
    for (int edit = dice.between(1, 3); edit > 0; --edit) {
      const std::size_t place = dice.between(0, static_cast<int>(text.size()));
      const std::size_t length = seed % 7 == 0 ? text.size() : dice.between(0, 4);
      text.replace(place, length, dice.pick({"0", "-1", "99999999999", "1e308", "\n", " ", "\"", "'", "[",  "]",   "{",
                                             "}", "<",  "\\",          "#",     "%",  ",", "=",  ":", "--", "\x01"}));
    }
    try {
      static_cast<void>(GetParam().read(file_with(text)));
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::Not(testing::HasSubstr("\n"))) << text;
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

INSTANTIATE_TEST_SUITE_P(All, Readers, testing::ValuesIn(all_readers()),
                         [](const auto& test) { return test.param.name; });

}  // namespace

}  // namespace tailbound::readers

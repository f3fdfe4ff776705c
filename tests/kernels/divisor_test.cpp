#include "kernels/portable/divisor.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tailbound::kernels {
namespace {

TEST(Divisors, AgreeWithDivisionAroundEveryKindOfMultiple) {
  constexpr std::uint32_t largest = ~0U - 1;
  std::mt19937 random(1);
  std::vector<std::uint32_t> values{1, 2, 3, 7, 46, 641, 65535, 65536, 65537, 1U << 31, largest, largest + 1};
  for (int i = 0; i < 2000; ++i) values.push_back(std::max<std::uint32_t>(random() >> (i % 32), 1));
  for (const std::uint32_t value : values) {
    const std::uint32_t top = largest / value * value;
    const std::uint32_t some = std::min<std::uint32_t>(random(), largest) / value * value;
    for (const std::uint32_t near : {0U, value - 1, value, some - 1, some, top - 1, top, largest}) {
      const std::uint32_t number = std::min(near, largest);
      const auto [quotient, remainder] = Divisor(value).divide(number);
      ASSERT_EQ(quotient, number / value) << number << " / " << value;
      ASSERT_EQ(remainder, number % value);
    }
  }
}

}  // namespace
}  // namespace tailbound::kernels

#include "kernels/random/philox.hpp"

#include <Random123/philox.h>

#include <random>

#include "kernels/random/events.hpp"
#include "kernels/random/shuffle.hpp"
#include "tests/helpers.hpp"

namespace tailbound::kernels {
namespace {

TEST(Philox, EqualsRandom123) {
  std::mt19937 random(1);
  const auto word = [&] { return static_cast<std::uint32_t>(random()); };
  for (int i = 0; i < 1000; ++i) {
    const philox4x32_ctr_t counter{{word(), word(), word(), word()}};
    const philox4x32_key_t key{{word(), word()}};
    const philox4x32_ctr_t expected = philox4x32_R(10, counter, key);
    const Words got = philox({counter[0], counter[1], counter[2], counter[3]}, std::uint64_t{key[1]} << 32 | key[0]);
    for (unsigned j = 0; j < 4; ++j) ASSERT_EQ(got.at(j), expected[j]);
  }
}

TEST(Shuffle, PutsEachItemFirstEquallyOften) {
  constexpr int trials = 6000;
  std::array<int, 3> firsts{};
  for (std::uint64_t trial = 0; trial < trials; ++trial) {
    std::vector<int> items{0, 1, 2};
    shuffle_front(items, 1, {1, trial}, Purpose::fail_links);
    ++firsts[items[0]];
  }
  for (const int count : firsts) EXPECT_NEAR(count, trials / 3.0, 4 * std::sqrt(trials * 2.0 / 9));
}

}  // namespace
}  // namespace tailbound::kernels

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "support/text/units.hpp"

namespace tailbound {
inline namespace support {

/// The most values in a list, and the most combinations in a request.
inline constexpr std::size_t most_combinations = 100'000;

/// The comma-separated items of a list. Refuses "100,000", whose comma is surely not meant to separate.
[[nodiscard]] std::vector<std::string_view> list_items(std::string_view what, std::string_view text);

/// The values of "8,64,1024", "8:128Ki:x2" or "0:10:+2", all within `domain`.
[[nodiscard]] std::vector<double> read_list(std::string_view what, std::string_view text, const Domain& domain);

/// Every way to pick one index below each of `sizes`, the last varying fastest. Refuses too many.
[[nodiscard]] std::vector<std::vector<std::size_t>> combinations(std::string_view what,
                                                                 const std::vector<std::size_t>& sizes);

/// Refuses a request of more than `most_combinations`.
void limit_combinations(std::string_view what, double count);

}  // namespace support
}  // namespace tailbound

#pragma once

// The flow files of other simulators. See docs/formats.md.

#include <functional>

#include "support/base/warnings.hpp"
#include "support/text/text_file.hpp"
#include "support/text/units.hpp"
#include "tailbound/traffic.hpp"

namespace tailbound::traffic {

/// A flow in a list that is growing.
inline constexpr double bytes_per_listed_flow = 4 * sizeof(Transfer);

/// Takes an endpoint's name and its line.
using RankOf = std::function<std::uint32_t(std::string_view, std::size_t)>;

/// One name for all the spellings of a number.
[[nodiscard]] inline std::string class_named(std::string_view text) {
  const std::optional<double> number = parse_number(text);
  return number ? number_text(*number) : std::string(text);
}

[[nodiscard]] bool has_counted_flows(const TextFile& file);
[[nodiscard]] std::vector<Transfer> read_counted_flows(const TextFile& file, const RankOf& rank_of, Warnings& warnings);

[[nodiscard]] bool is_connection_matrix(const TextFile& file);
/// Refuses one that is for more `endpoints` than the network has.
[[nodiscard]] std::vector<Transfer> read_connection_matrix(const TextFile& file, std::int64_t endpoints,
                                                           const RankOf& rank_of, Warnings& warnings);

}  // namespace tailbound::traffic

#include "kernels/backends/probe.hpp"

#include <limits>

namespace tailbound::kernels {

StepArrays probe_model() {
  const auto numbers = [](std::uint32_t index) {
    const Words words = draw({0, 0}, Purpose::noise, index);
    const auto unit = [](std::uint32_t word) { return 1 + static_cast<float>(word) * 0x1p-32F; };
    return Float4{unit(words.w0), unit(words.w1), unit(words.w2), unit(words.w3)};
  };
  StepArrays arrays;
  arrays.scalars = {.seed = 0x0123456789abcdef,
                    .ranks = 23,
                    .ranks_per_node = 3,
                    .varied_blocks = 2,
                    .sick = {.units = 8, .block_bits = 1, .purpose = Purpose::sick},
                    .sick_factor = 1.3F,
                    .spike = {.units = 23, .block_bits = 1, .purpose = Purpose::spike},
                    .spike_delay = 0.7F};
  const Cubic split{std::numeric_limits<float>::quiet_NaN(), 0, 2, 0};
  for (std::uint32_t i = 0; i < table_segments; ++i) arrays.segments.push_back(i % 5 == 0 ? split : numbers(i));
  arrays.pieces = {{numbers(0), 0, 0x1p-19F}, {numbers(5), 1U << 19, 0x1p-19F}};
  arrays.factors = {numbers(1), numbers(2)};
  arrays.sick_within = arrays.spike_within = {std::uint64_t{16} << 56, std::uint64_t{31} << 56};
  return arrays;
}

}  // namespace tailbound::kernels

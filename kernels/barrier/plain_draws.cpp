#include "kernels/barrier/plain_draws.hpp"

namespace tailbound::kernels {

// In a block of units, each 64-bit random value gives the gap to the next event.
std::vector<std::uint8_t> struck_in_step(const Events& events, RandomStream stream) {
  std::vector<std::uint8_t> struck(events.units);
  const std::uint32_t block_units = 1U << events.block_bits;
  std::uint32_t drawn = 0;
  std::uint32_t gap = 0;
  std::uint64_t value = 0;
  for (std::uint32_t unit = 0; unit < events.units; ++unit) {
    if (unit % block_units == 0) drawn = gap = 0;
    if (gap == 0) {
      value = draw(stream, events.purpose, unit / block_units, drawn / 2).wide(drawn % 2);
      ++drawn;
    }
    struck[unit] = value < events.within[gap] ? 1 : 0;
    gap = struck[unit] != 0 ? 0 : gap + 1;
  }
  return struck;
}

float with_factors(const StepModel& model, RandomStream stream, std::uint32_t rank, float time,
                   const std::vector<std::uint8_t>& sick_nodes) {
  if (rank / block_ranks < model.varied_blocks) time *= model.factors[rank / block_ranks].at(rank % block_ranks);
  if (model.ranks_per_rack > 0) time *= rack_factor(model, stream, rank / model.ranks_per_rack);
  if (!sick_nodes.empty() && sick_nodes[rank / model.ranks_per_node] != 0) time *= model.sick_factor;
  return time;
}

float own_draw(const StepModel& model, RandomStream stream, std::uint32_t rank) {
  const std::uint32_t value = draw(stream, Purpose::noise, rank / block_ranks).at(rank % block_ranks);
  return look_up(model.table, value, stream, rank / span_ranks);
}

std::vector<float> every_rank_time(const StepModel& model, RandomStream stream,
                                   const std::vector<std::uint8_t>& sick_nodes) {
  const std::vector<std::uint8_t> spiked = struck_in_step(model.spike, stream);
  std::vector<float> times(model.ranks);
  for (std::uint32_t rank = 0; rank < model.ranks; ++rank) {
    times[rank] = with_factors(model, stream, rank, own_draw(model, stream, rank), sick_nodes);
    if (!spiked.empty() && spiked[rank] != 0) times[rank] += model.spike_delay;
  }
  return times;
}

}  // namespace tailbound::kernels

#include "host/collectives/algorithms.hpp"

#include <algorithm>
#include <bit>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/units.hpp"

namespace tailbound::collectives {
namespace {

double levels(double ranks) { return static_cast<double>(std::bit_width(static_cast<std::uint64_t>(ranks) - 1)); }

/// The one-bits in the numbers below `ranks`.
double one_bits(double ranks) {
  const auto count = static_cast<std::uint64_t>(ranks);
  std::uint64_t total = 0;
  for (std::uint64_t bit = 1; bit < count; bit *= 2)
    total += count / (2 * bit) * bit + std::max(count % (2 * bit), bit) - bit;
  return static_cast<double>(total);
}

AlphaBetaCost doubling_blocks(double n) { return {levels(n), n - 1}; }
AlphaBetaCost whole_each_level(double n) { return {levels(n), levels(n)}; }
AlphaBetaCost one_message(double /*n*/) { return {1, 1}; }
AlphaBetaCost scatter_then_allgather(double n) { return {levels(n) + n - 1, 2 * (n - 1) / n}; }
AlphaBetaCost recursive_halving(double n) { return {levels(n), (n - 1) / n}; }
AlphaBetaCost rabenseifner(double n) { return {2 * levels(n), 2 * (n - 1) / n}; }
AlphaBetaCost bruck(double n) { return {levels(n), one_bits(n)}; }

}  // namespace

AlphaBetaCost one_by_one(double ranks) { return {ranks - 1, ranks - 1}; }
AlphaBetaCost ring_reduce_scatter(double ranks) { return {ranks - 1, (ranks - 1) / ranks}; }
AlphaBetaCost ring_allreduce(double ranks) { return {2 * (ranks - 1), 2 * (ranks - 1) / ranks}; }

const std::vector<Operation>& operations() {
  static const std::vector<Operation> table{
      {.name = "send", .whole_buffer = true, .algorithms = {{"direct", one_message}}},
      {.name = "bcast",
       .whole_buffer = true,
       .logarithmic = true,
       .algorithms = {{"linear", one_by_one},
                      {"binomial", whole_each_level},
                      {"scatter-allgather", scatter_then_allgather}}},
      {.name = "scatter", .bus_passes = 1, .algorithms = {{"linear", one_by_one}, {"binomial", doubling_blocks}}},
      {.name = "gather", .bus_passes = 1, .algorithms = {{"linear", one_by_one}, {"binomial", doubling_blocks}}},
      {.name = "allgather",
       .bus_passes = 1,
       .algorithms = {{"ring", one_by_one}, {"recursive-doubling", doubling_blocks}}},
      {.name = "reduce",
       .whole_buffer = true,
       .logarithmic = true,
       .algorithms = {{"linear", one_by_one}, {"binomial", whole_each_level}}},
      {.name = "reduce-scatter",
       .whole_buffer = true,
       .bus_passes = 1,
       .algorithms = {{"ring", ring_reduce_scatter}, {"recursive-halving", recursive_halving}}},
      {.name = "allreduce",
       .whole_buffer = true,
       .bus_passes = 2,
       .logarithmic = true,
       .algorithms = {{"recursive-doubling", whole_each_level},
                      {"ring", ring_allreduce},
                      {"rabenseifner", rabenseifner}}},
      {.name = "alltoall", .bus_passes = 1, .algorithms = {{"pairwise", one_by_one}, {"bruck", bruck}}}};
  return table;
}

const Operation& operation_named(std::string name) {
  if (trim(name).empty()) refuse("an operation is missing; try allreduce");
  std::ranges::replace(name, '_', '-');
  return choose_entry("the operation", name, operations());
}

void check_link(const LinkModel& link) {
  check_field("latency", link.latency_s, domains::duration);
  check_field("bandwidth", link.bandwidth_Bps, domains::rate);
}

std::string operation_in(std::string_view text) {
  const auto letters = [](std::string_view name) {
    std::string plain = lower(name);
    std::erase_if(plain, [](char c) { return !is_letter(c); });
    return plain;
  };
  const std::string plain = letters(text);
  std::string found = plain.find("broadcast") == std::string::npos ? "" : "bcast";
  for (const Operation& operation : operations()) {
    if (operation.name.size() > found.size() && plain.find(letters(operation.name)) != std::string::npos)
      found = operation.name;
  }
  return found;
}

}  // namespace tailbound::collectives

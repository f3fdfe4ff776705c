#include "host/collectives/algorithms.hpp"

#include <algorithm>
#include <bit>

#include "support/base/strings.hpp"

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

AlphaBetaCost one_by_one(double n) { return {n - 1, n - 1}; }
AlphaBetaCost doubling_blocks(double n) { return {levels(n), n - 1}; }
AlphaBetaCost whole_each_level(double n) { return {levels(n), levels(n)}; }

}  // namespace

AlphaBetaCost ring_allreduce(double ranks) { return {2 * (ranks - 1), 2 * (ranks - 1) / ranks}; }

const std::vector<Operation>& operations() {
  static const std::vector<Operation> table{
      {"send",
       true,
       0,
       false,
       {{"direct",
         [](double) {
           return AlphaBetaCost{1, 1};
         }}}},
      {"bcast",
       true,
       0,
       true,
       {{"linear", one_by_one},
        {"binomial", whole_each_level},
        {"scatter-allgather",
         [](double n) {
           return AlphaBetaCost{levels(n) + n - 1, 2 * (n - 1) / n};
         }}}},
      {"scatter", false, 1, false, {{"linear", one_by_one}, {"binomial", doubling_blocks}}},
      {"gather", false, 1, false, {{"linear", one_by_one}, {"binomial", doubling_blocks}}},
      {"allgather", false, 1, false, {{"ring", one_by_one}, {"recursive-doubling", doubling_blocks}}},
      {"reduce", true, 0, true, {{"linear", one_by_one}, {"binomial", whole_each_level}}},
      {"reduce-scatter",
       true,
       1,
       false,
       {{"ring",
         [](double n) {
           return AlphaBetaCost{n - 1, (n - 1) / n};
         }},
        {"recursive-halving",
         [](double n) {
           return AlphaBetaCost{levels(n), (n - 1) / n};
         }}}},
      {"allreduce",
       true,
       2,
       true,
       {{"recursive-doubling", whole_each_level},
        {"ring", ring_allreduce},
        {"rabenseifner",
         [](double n) {
           return AlphaBetaCost{2 * levels(n), 2 * (n - 1) / n};
         }}}},
      {"alltoall", false, 1, false, {{"pairwise", one_by_one}, {"bruck", [](double n) {
                                                                  return AlphaBetaCost{levels(n), one_bits(n)};
                                                                }}}}};
  return table;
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

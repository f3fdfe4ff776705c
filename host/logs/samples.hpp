#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/logs/step_log.hpp"
#include "support/base/name_index.hpp"
#include "support/base/warnings.hpp"

namespace tailbound::logs {

/// A log's times as its files give them, in any order.
struct Samples {
  struct Sample {
    double time_s;
    std::uint32_t step, rank;
    std::uint32_t file, line;
  };

  std::vector<std::string> files;
  NameIndex steps;
  NameIndex ranks;
  std::vector<std::string> hosts;  ///< by rank; it may end early
  std::vector<Sample> all;
};

/// Makes one rank of the names 7 and 007, unless some step has both.
void merge_spellings(Samples& samples);

[[nodiscard]] StepLog arrange(const Samples& samples, std::size_t skip_steps, Warnings& warnings);

}  // namespace tailbound::logs

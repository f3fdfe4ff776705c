#pragma once

// The file that lets a run go on where it stopped. docs/formats.md has its format.

#include <cstdint>
#include <string>
#include <vector>

#include "support/runtime/chunk_runner.hpp"

namespace tailbound {
inline namespace support {

/// How far one job has come. A request's jobs run in an order that its arguments fix.
struct JobState {
  std::uint64_t chunks = 0;
  std::uint32_t fingerprint = 0;  ///< of what it read from files
  std::vector<ChunkRange> pending;
  std::string tally;   ///< of the other chunks; empty if there are none
  std::string tables;  ///< that the pending chunks draw from
};

void transfer(Archive& archive, JobState& job);

struct Checkpoint {
  std::string arguments;  ///< one line
  std::vector<JobState> jobs;
};

/// Whether two command lines differ in no more than the order of different flags.
[[nodiscard]] bool same_arguments(std::string_view first, std::string_view second);

[[nodiscard]] std::string encode(Checkpoint& checkpoint);

/// Refuses bytes that are damaged, or from a later release.
[[nodiscard]] Checkpoint decode_checkpoint(const std::string& path, std::string_view bytes);

}  // namespace support
}  // namespace tailbound

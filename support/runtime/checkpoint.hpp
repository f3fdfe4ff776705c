#pragma once

// The file that lets a run go on where it stopped. docs/formats.md has its format.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/runtime/chunk_runner.hpp"

namespace tailbound {
inline namespace support {

/// Of what a job read from files, so that its checkpoint is not used with other ones.
struct Fingerprint {
  std::uint32_t of_content = 0;
  /// What checkpoints hold in its place if they come from the first release, which took only each rank's mean of a log.
  std::optional<std::uint32_t> of_first_release;
  bool corrected = false;  ///< that release drew from another model of the same data, so its draws cannot be added to
};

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

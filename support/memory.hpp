#pragma once

#include <string>
#include <string_view>

namespace tailbound {

/// The bytes that this process may hope to use: the least of the machine's memory, its control group's limit (which is
/// how Slurm and containers set one) and its address-space limit.
[[nodiscard]] double usable_memory();

/// Refuses work that needs more than `available` bytes. Call it before allocating.
void require_memory(std::string_view what, double bytes, double available = usable_memory());

/// "1.5 GB".
[[nodiscard]] std::string bytes_text(double bytes);

}  // namespace tailbound

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tailbound {
inline namespace support {

/// The most names in a host list.
inline constexpr double most_hosts = 1e7;

// A Slurm host list is such as "login,r[0-1]b[09-10,12]". `what` starts a refusal.

/// Checks a list, and expands nothing.
double count_hosts(std::string_view what, std::string_view text);

/// Calls `visit` with each name in turn, so that the caller can refuse one before the rest are made.
void visit_hosts(std::string_view what, std::string_view text, const std::function<void(std::string_view)>& visit);

/// A list of these names, in ascending order, with each run of last numbers in brackets. Bare numbers are all spelled
/// out.
[[nodiscard]] std::string host_list_of(const std::vector<std::string>& names);

}  // namespace support
}  // namespace tailbound

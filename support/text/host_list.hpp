#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tailbound {
inline namespace support {

/// The most names in a host list.
inline constexpr double most_hosts = 1e7;

/// The names of a Slurm host list such as "login,r[0-1]b[09-10,12]". `what` starts a refusal.
[[nodiscard]] std::vector<std::string> expand_host_list(std::string_view what, std::string_view text);

}  // namespace support
}  // namespace tailbound

#pragma once

#include <functional>
#include <optional>

namespace tailbound {
inline namespace support {

struct RootEnd {
  double place;
  double excess;  ///< the function's value there
};

/// A rising function is not above 0 at `low`, and is at `high`.
struct RootEnds {
  RootEnd low, high;
};

/// Tries `guess`, and then four times as far from `start` each time. Nothing if the function is not above 0 at `most`.
[[nodiscard]] std::optional<RootEnds> enclose_root(const std::function<double(double)>& excess, RootEnd start,
                                                   double guess, double most);

/// The last place, to the share `tolerance`, at which the function is not above 0.
[[nodiscard]] double last_within(const std::function<double(double)>& excess, const RootEnds& ends, double tolerance);

}  // namespace support
}  // namespace tailbound

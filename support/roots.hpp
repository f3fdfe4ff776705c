#pragma once

#include <functional>

namespace tailbound {

struct RootEnd {
  double place;
  double excess;  ///< the function's value there
};

/// The last place, to the share `tolerance`, at which a rising function is not above 0. It is so at `low`, and not at
/// `high`.
[[nodiscard]] double last_within(const std::function<double(double)>& excess, RootEnd low, RootEnd high,
                                 double tolerance);

}  // namespace tailbound

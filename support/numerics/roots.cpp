#include "support/numerics/roots.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>

namespace tailbound {
inline namespace support {

std::optional<RootEnds> enclose_root(const std::function<double(double)>& excess, RootEnd start, double guess,
                                     double most) {
  RootEnd low = start;
  for (double place = std::min(guess, most);; place = std::min(most, start.place + 4 * (place - start.place))) {
    const RootEnd high{place, excess(place)};
    if (high.excess > 0) return RootEnds{low, high};
    if (place == most) return std::nullopt;
    low = high;
  }
}

double last_within(const std::function<double(double)>& excess, const RootEnds& ends, double tolerance) {
  const auto [low, high] = ends;
  std::uintmax_t most_calls = 100;
  const auto close = [&](double a, double b) { return b - a <= tolerance * std::abs(b); };
  return boost::math::tools::toms748_solve(excess, low.place, high.place, low.excess, high.excess, close, most_calls)
      .first;
}

}  // namespace support
}  // namespace tailbound

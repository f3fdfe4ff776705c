#include "support/roots.hpp"

#include <boost/math/tools/toms748_solve.hpp>

namespace tailbound {

double last_within(const std::function<double(double)>& excess, RootEnd low, RootEnd high, double tolerance) {
  std::uintmax_t most_calls = 100;
  const auto close = [&](double a, double b) { return b - a <= tolerance * std::abs(b); };
  return boost::math::tools::toms748_solve(excess, low.place, high.place, low.excess, high.excess, close, most_calls)
      .first;
}

}  // namespace tailbound

#include "host/noise/special.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "support/numerics/student.hpp"

namespace tailbound::noise {
namespace {

namespace policies = boost::math::policies;
// Working in long double is ten times slower, for digits that nothing here prints.
using Policy = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;
using Student = boost::math::students_t_distribution<double, Policy>;

/// The probabilities at `x` of a symmetric distribution that has `tail` beyond |x|.
TailProbability from_tail(double x, double tail) {
  return x < 0 ? TailProbability::of_below(tail) : TailProbability::of_above(tail);
}

}  // namespace

TailProbability normal_probability(double z) { return from_tail(z, std::erfc(std::abs(z) / std::numbers::sqrt2) / 2); }

double normal_quantile(TailProbability probability) {
  const double z =
      std::numbers::sqrt2 * boost::math::erfc_inv(2 * std::min(probability.below, probability.above), Policy());
  return probability.below < probability.above ? -z : z;
}

TailProbability order_statistic_probability(TailProbability one, double count, double dropped) {
  const auto beta = [](double a, double b, double x) {
    return TailProbability{boost::math::ibetac(a, b, x, Policy()), boost::math::ibeta(a, b, x, Policy())};
  };
  if (one.above <= one.below) return beta(dropped + 1, count - dropped, one.above);
  const TailProbability mirrored = beta(count - dropped, dropped + 1, one.below);
  return {mirrored.above, mirrored.below};
}

TailProbability student_probability(double degrees, double t) {
  constexpr double squares_overflow = 1e150;
  return from_tail(t, std::abs(t) > squares_overflow ? 0 : cdf(Student(degrees), -std::abs(t)));
}

double student_quantile(double degrees, TailProbability probability) {
  const double t = student_above(degrees, std::min(probability.below, probability.above));
  return probability.below < probability.above ? -t : t;
}

}  // namespace tailbound::noise

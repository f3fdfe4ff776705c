#include "host/noise/special.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace tailbound::noise {
namespace {

namespace policies = boost::math::policies;
// Working in long double is ten times slower, for digits that nothing here prints.
using Policy = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;
using Student = boost::math::students_t_distribution<double, Policy>;

/// The chances at `x` of a symmetric distribution that has `tail` beyond |x|.
Chance from_tail(double x, double tail) { return x < 0 ? Chance::of_below(tail) : Chance::of_above(tail); }

}  // namespace

Chance normal_chance(double z) { return from_tail(z, std::erfc(std::abs(z) / std::numbers::sqrt2) / 2); }

double normal_quantile(Chance chance) {
  const double z = std::numbers::sqrt2 * boost::math::erfc_inv(2 * std::min(chance.below, chance.above), Policy());
  return chance.below < chance.above ? -z : z;
}

Chance order_statistic_chance(Chance one, double count, double dropped) {
  const auto beta = [](double a, double b, double x) {
    return Chance{boost::math::ibetac(a, b, x, Policy()), boost::math::ibeta(a, b, x, Policy())};
  };
  if (one.above <= one.below) return beta(dropped + 1, count - dropped, one.above);
  const Chance mirrored = beta(count - dropped, dropped + 1, one.below);
  return {mirrored.above, mirrored.below};
}

Chance student_chance(double degrees, double t) {
  constexpr double squares_overflow = 1e150;
  return from_tail(t, std::abs(t) > squares_overflow ? 0 : cdf(Student(degrees), -std::abs(t)));
}

double student_quantile(double degrees, Chance chance) {
  const double t = quantile(Student(degrees), std::min(chance.below, chance.above));
  return chance.below < chance.above ? t : -t;
}

}  // namespace tailbound::noise

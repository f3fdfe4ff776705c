#include "support/numerics/student.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace tailbound {
inline namespace support {

double student_above(double degrees, double probability) {
  namespace policies = boost::math::policies;
  using Policy = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;
  return -quantile(boost::math::students_t_distribution<double, Policy>(degrees), probability);
}

}  // namespace support
}  // namespace tailbound

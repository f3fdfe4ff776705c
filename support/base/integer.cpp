#include "tailbound/integer.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <utility>

// The header's pragma does not reach operators that are declared only as friends.
#pragma GCC visibility push(default)
namespace tailbound {

struct Integer::Digits {
  boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off> value;
};

Integer::Integer(Digits digits) : digits_(std::make_shared<const Digits>(std::move(digits))) {}

std::shared_ptr<const Integer::Digits> Integer::make(std::int64_t value) { return Integer(Digits{value}).digits_; }
std::shared_ptr<const Integer::Digits> Integer::make(std::uint64_t value) { return Integer(Digits{value}).digits_; }

std::string Integer::str() const { return digits_->value.str(); }
double Integer::to_double() const { return digits_->value.convert_to<double>(); }

Integer operator+(const Integer& a, const Integer& b) { return Integer({a.digits_->value + b.digits_->value}); }
Integer operator-(const Integer& a, const Integer& b) { return Integer({a.digits_->value - b.digits_->value}); }
Integer operator*(const Integer& a, const Integer& b) { return Integer({a.digits_->value * b.digits_->value}); }
Integer operator/(const Integer& a, const Integer& b) { return Integer({a.digits_->value / b.digits_->value}); }
Integer operator%(const Integer& a, const Integer& b) { return Integer({a.digits_->value % b.digits_->value}); }

std::strong_ordering operator<=>(const Integer& a, const Integer& b) {
  return a.digits_->value.compare(b.digits_->value) <=> 0;
}

bool operator==(const Integer& a, const Integer& b) { return a.digits_->value == b.digits_->value; }

}  // namespace tailbound
#pragma GCC visibility pop

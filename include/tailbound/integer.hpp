#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>

#pragma GCC visibility push(default)
namespace tailbound {

/// An exact integer of any size. The distance sum of hypercube:60 needs 125 bits.
class Integer {
 public:
  Integer() : Integer(0) {}
  template <std::integral T>
  requires(!std::same_as<T, bool>) Integer(T value) : digits_(make(widen(value))) {}

  /// All the decimal digits.
  [[nodiscard]] std::string str() const;
  /// The nearest double.
  [[nodiscard]] double to_double() const;

  friend Integer operator+(const Integer& a, const Integer& b);
  friend Integer operator-(const Integer& a, const Integer& b);
  friend Integer operator*(const Integer& a, const Integer& b);
  /// Rounds towards zero.
  friend Integer operator/(const Integer& a, const Integer& b);
  friend Integer operator%(const Integer& a, const Integer& b);
  friend std::strong_ordering operator<=>(const Integer& a, const Integer& b);
  friend bool operator==(const Integer& a, const Integer& b);

  Integer& operator+=(const Integer& other) { return *this = *this + other; }
  Integer& operator*=(const Integer& other) { return *this = *this * other; }

 private:
  struct Digits;
  explicit Integer(Digits digits);
  static std::int64_t widen(std::signed_integral auto value) { return value; }
  static std::uint64_t widen(std::unsigned_integral auto value) { return value; }
  static std::shared_ptr<const Digits> make(std::int64_t value);
  static std::shared_ptr<const Digits> make(std::uint64_t value);

  std::shared_ptr<const Digits> digits_;
};

}  // namespace tailbound
#pragma GCC visibility pop

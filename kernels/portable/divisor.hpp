#pragma once

#include "kernels/portable/portable.hpp"

namespace tailbound::kernels {

/// Division by a number that is fixed for a whole kernel, as two multiplications (Robison, "N-bit unsigned division via
/// N-bit multiply-add", ARITH 2005). A GPU has no integer divider.
class Divisor {
 public:
  Divisor() = default;
  /// `value` is not 0.
  explicit Divisor(std::uint32_t value) : value_(value), reciprocal_(~std::uint64_t{0} / value) {}

  struct Division {
    std::uint32_t quotient, remainder;
  };

  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t value() const { return value_; }

  /// Exact for every `number` below 2^32 - 1.
  [[nodiscard]] TAILBOUND_PORTABLE Division divide(std::uint32_t number) const {
    const std::uint32_t carried = multiply_wide(number + 1, static_cast<std::uint32_t>(reciprocal_)).high;
    const auto quotient = static_cast<std::uint32_t>(((number + 1) * (reciprocal_ >> 32) + carried) >> 32);
    return {quotient, number - quotient * value_};
  }

 private:
  std::uint32_t value_ = 1;
  std::uint64_t reciprocal_ = ~std::uint64_t{0};
};

}  // namespace tailbound::kernels

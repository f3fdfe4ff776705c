#pragma once

#include <string>
#include <vector>

#include "graphs/graph.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {

[[nodiscard]] inline Vertex least_factor(Vertex number) {
  Vertex factor = 2;
  while (number % factor != 0) ++factor;
  return factor;
}

/// Refuses a `q` that no field has. `name` starts the refusal.
[[nodiscard]] inline Vertex field_order(const std::string& name, double q) {
  const auto order = static_cast<Vertex>(q);
  Vertex rest = order;
  while (rest % least_factor(order) == 0) rest /= least_factor(order);
  if (rest != 1) refuse("{}: q must be a power of a prime, such as 5, 8, 19 or 25", name);
  return order;
}

/// The field of q elements. Each is a polynomial whose coefficients are its digits in the base of q's prime.
class FiniteField {
 public:
  /// Tries each rule for reducing x^m until the powers of x run through every element but 0.
  explicit FiniteField(Vertex q) : q_(q), prime_(least_factor(q)), logs_(q) {
    for (Vertex rule = 1; powers_.size() != q - 1; ++rule) {
      if (rule % prime_ == 0) continue;
      powers_.clear();
      Vertex element = 1;
      do {
        logs_[element] = powers_.size();
        powers_.push_back(element);
        const Vertex overflow = element * prime_ / q;
        element = element * prime_ % q;
        for (Vertex i = 0; i < overflow; ++i) element = add(element, rule);
      } while (element != 1);
    }
  }

  [[nodiscard]] Vertex add(Vertex a, Vertex b) const {
    Vertex sum = 0;
    for (Vertex digit = 1; digit < q_; digit *= prime_) sum += (a / digit + b / digit) % prime_ * digit;
    return sum;
  }
  [[nodiscard]] Vertex power(Vertex exponent) const { return powers_[exponent % (q_ - 1)]; }
  [[nodiscard]] Vertex times(Vertex a, Vertex b) const { return a == 0 || b == 0 ? 0 : power(logs_[a] + logs_[b]); }
  /// The z with a z + b = 0, for an `a` that is not 0.
  [[nodiscard]] Vertex root(Vertex a, Vertex b) const { return times(times(prime_ - 1, b), power(q_ - 1 - logs_[a])); }

 private:
  Vertex q_;
  Vertex prime_;
  std::vector<Vertex> powers_;
  std::vector<Vertex> logs_;
};

}  // namespace tailbound::graphs

// The McKay-Miller-Siran graph of diameter 2, as Besta and Hoefler use it in Slim Fly (SC 2014).

#include "graphs/families/families.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

Vertex least_factor(Vertex number) {
  Vertex factor = 2;
  while (number % factor != 0) ++factor;
  return factor;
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

 private:
  Vertex q_;
  Vertex prime_;
  std::vector<Vertex> powers_;
  std::vector<Vertex> logs_;
};

/// The exponents of the differences that link routers of the first half. The second half's are one more.
std::vector<Vertex> generator_exponents(Vertex q) {
  std::vector<Vertex> exponents;
  for (Vertex exponent = 0; exponent < q - 1; exponent += 2) {
    exponents.push_back(exponent);
    if (q % 4 == 3 && exponent == (q - 3) / 2) --exponent;
  }
  return exponents;
}

Graph mms_graph(Vertex q) {
  const FiniteField field(q);
  const std::vector<Vertex> exponents = generator_exponents(q);
  Graph graph = unlinked_graph(2 * q * q);
  for (Vertex router = 0; router < graph.vertices(); ++router) {
    const Vertex half = router / (q * q);
    const Vertex y = router % q;
    for (const Vertex exponent : exponents) {
      const Vertex other = field.add(y, field.power(exponent + half));
      if (other > y) graph.links.push_back({router, router - y + other});
    }
    // The second half are the lines y = m x + c, each linked to its points in the first.
    for (Vertex x = 0; half == 1 && x < q; ++x)
      graph.links.push_back({x * q + field.add(field.times(router / q - q, x), y), router});
  }
  return graph;
}

}  // namespace

Topology slim_fly(const std::string& name, const Settings& settings) {
  const auto q = static_cast<Vertex>(settings["q"]);
  Vertex rest = q;
  while (rest % least_factor(q) == 0) rest /= least_factor(q);
  if (rest != 1) refuse("{}: q must be a power of a prime, such as 5, 8, 19 or 25", name);
  return of_routers(name, 2.0 * q * q, static_cast<double>(q + generator_exponents(q).size()), settings,
                    [q](kernels::RandomStream /*stream*/) { return mms_graph(q); });
}

}  // namespace tailbound::graphs

#include "support/text/lists.hpp"

#include <cmath>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound {
inline namespace support {
namespace {

/// Drops the rounding that arithmetic leaves, so that 0.02 + 2 * 0.04 is the 0.1 that a user would type.
double tidy(double value) { return parse_number(text_of("{:.15g}", value)).value_or(value); }

void expand_range(std::string_view what, std::string_view range, const Domain& domain, std::vector<double>& values) {
  const auto parts = split(range, ':');
  if (parts.size() != 3 || !(parts[2].starts_with('x') || parts[2].starts_with('+'))) {
    refuse("{}: {} is not a range; write FIRST:LAST:+STEP or FIRST:LAST:xFACTOR", what, in_quotes(range));
  }
  const std::string where = text_of("{} {}", what, in_quotes(range));
  const double first = read_quantity(where, parts[0], domain);
  const double last = read_quantity(where, parts[1], domain);
  if (last < first) refuse("{}: the range ends below its start", where);

  const bool geometric = parts[2].starts_with('x');
  if (geometric && first <= 0) refuse("{}: a range that multiplies must start above 0", where);
  const Domain step_domain{
      .unit = geometric ? Unit::number : domain.unit, .low = geometric ? 1. : 0., .above_low = true};
  const double step = read_quantity(where, parts[2].substr(1), step_domain);
  const double length = geometric ? (std::log(last) - std::log(first)) / std::log(step) : (last - first) / step;
  const double count = std::floor(length + 1e-9) + 1;
  limit_combinations(where, count + static_cast<double>(values.size()));

  for (int i = 0; i < count; ++i) {
    double value = std::min(last, tidy(geometric ? first * std::pow(step, i) : first + step * i));
    if (domain.unit == Unit::count) value = std::round(value);
    if (i == 0 || value != values.back()) values.push_back(value);
  }
}

}  // namespace

void limit_combinations(std::string_view what, double count) {
  if (count > most_combinations) {
    refuse("{}: that makes {} combinations, and the limit is {}", what, number_text(count), most_combinations);
  }
}

std::vector<std::string_view> list_items(std::string_view what, std::string_view text) {
  auto items = split(text, ',');
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (items[i].size() > 1 && items[i][0] == '0' && is_digit(items[i][1])) {
      refuse("{}: in {} the comma separates a list; write numbers as 100000 or 0.05", what, in_quotes(text));
    }
  }
  return items;
}

std::vector<double> read_list(std::string_view what, std::string_view text, const Domain& domain) {
  std::vector<double> values;
  for (const std::string_view item : list_items(what, text)) {
    if (item.find(':') == std::string_view::npos) {
      values.push_back(read_quantity(what, item, domain));
    } else {
      expand_range(what, item, domain, values);
    }
  }
  return values;
}

std::vector<std::vector<std::size_t>> combinations(std::string_view what, const std::vector<std::size_t>& sizes) {
  double count = 1;
  for (const std::size_t size : sizes) count *= static_cast<double>(size);
  limit_combinations(what, count);

  std::vector<std::vector<std::size_t>> picks(static_cast<std::size_t>(count), sizes);
  for (std::size_t number = 0; number < picks.size(); ++number) {
    std::size_t rest = number;
    for (std::size_t i = sizes.size(); i-- > 0; rest /= sizes[i]) picks[number][i] = rest % sizes[i];
  }
  return picks;
}

}  // namespace support
}  // namespace tailbound

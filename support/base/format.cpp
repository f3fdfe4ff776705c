#define FMT_HEADER_ONLY
#include "support/base/format.hpp"

#include <cmath>

namespace tailbound::inline support {

std::string format_list(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string number_text(double value) {
  if (value == 0) return "0";
  const bool whole = std::abs(value) <= 0x1p53 && value == std::floor(value);
  return whole ? text_of("{:.0f}", value) : text_of("{:.12g}", value);
}

std::string counted(double count, const std::string& noun) {
  return text_of("{} {}{}", number_text(count), noun, count == 1 ? "" : "s");
}

}  // namespace tailbound::inline support

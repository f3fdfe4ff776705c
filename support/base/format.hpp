#pragma once

// fmt's machinery is compiled once, in format.cpp: that keeps it header-only without paying for it in every file.

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "tailbound/errors.hpp"

namespace tailbound {
inline namespace support {

[[nodiscard]] std::string format_list(fmt::string_view pattern, fmt::format_args arguments);

/// Marks a parameter's name, so that a `Message` can write it as each front end does.
[[nodiscard]] std::string mention(std::string_view parameter);

/// `text`, with each `name` or `name=value` between backquotes as a `mention`.
[[nodiscard]] std::string with_mentions(std::string_view text);

/// Formats as fmt does, after `with_mentions` of the pattern. The arguments, which may be users' text, stay as they
/// are.
template <class... Arguments>
[[nodiscard]] std::string text_of(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
#if FMT_VERSION >= 100000
  return format_list(pattern.get(), fmt::make_format_args(arguments...));
#else
  return format_list(pattern, fmt::make_format_args(arguments...));
#endif
}

/// Throws the `InputError` that the user sees as one line.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  throw InputError(text_of(pattern, arguments...));
}

/// Twelve significant digits, and every digit of a whole number that a double holds exactly.
[[nodiscard]] std::string number_text(double value);

/// "1 link", "3 links".
[[nodiscard]] std::string counted(double count, const std::string& noun);

}  // namespace support
}  // namespace tailbound

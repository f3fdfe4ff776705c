#include "support/text/host_list.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <span>

#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/units.hpp"

namespace tailbound {
inline namespace support {
namespace {

/// The bytes of all the names together.
constexpr double most_host_bytes = 1e9;
constexpr std::size_t most_brackets = 100;

struct NumberRange {
  std::uint64_t first, last;
  std::size_t width;
};

/// Text, and then the ranges in one pair of brackets, if any follow it.
struct HostPart {
  std::string_view text;
  std::vector<NumberRange> ranges;
};

std::vector<NumberRange> read_ranges(std::string_view what, std::string_view text) {
  std::vector<NumberRange> ranges;
  for (const std::string_view item : split(text, ',')) {
    const auto ends = split(item, '-');
    const auto is_number = [](std::string_view end) {
      return !end.empty() && end.size() <= 15 && std::ranges::all_of(end, is_digit);
    };
    if (ends.size() > 2 || !std::ranges::all_of(ends, is_number) ||
        *parse_number(ends.back()) < *parse_number(ends.front())) {
      refuse("{}: {} is not a number or a rising range of at most 15 digits", what, in_quotes(item));
    }
    ranges.push_back({static_cast<std::uint64_t>(*parse_number(ends.front())),
                      static_cast<std::uint64_t>(*parse_number(ends.back())), ends.front().size()});
  }
  return ranges;
}

/// Takes one pattern off the front of `text`.
std::vector<HostPart> take_pattern(std::string_view what, std::string_view& text) {
  std::vector<HostPart> parts;
  for (;;) {
    const std::size_t end = std::min(text.find_first_of("[],"), text.size());
    parts.push_back({text.substr(0, end)});
    const std::string_view rest = text.substr(end);
    if (rest.empty() || rest.front() == ',') {
      text = trim(rest.substr(rest.empty() ? 0 : 1));
      parts.back().text = parts.size() == 1 ? trim(parts.back().text) : parts.back().text;
      return parts;
    }
    const std::size_t close = rest.find(']');
    if (close == 0 || close == std::string_view::npos)
      refuse("{}: the brackets in {} do not match", what, in_quotes(text));
    parts.back().ranges = read_ranges(what, rest.substr(1, close - 1));
    text = rest.substr(close + 1);
  }
}

double count_names(const std::vector<HostPart>& parts) {
  double count = 1;
  for (const HostPart& part : parts) {
    double choices = part.ranges.empty() ? 1 : 0;
    for (const NumberRange& range : part.ranges) choices += static_cast<double>(range.last - range.first + 1);
    count *= choices;
  }
  return count;
}

void visit_names(std::span<const HostPart> parts, const std::string& stem,
                 const std::function<void(std::string_view)>& visit) {
  const HostPart& part = parts.front();
  if (part.ranges.empty()) return visit(stem + std::string(part.text));
  for (const auto& [first, last, width] : part.ranges) {
    for (std::uint64_t number = first; number <= last; ++number) {
      check_cancelled_at(number);
      visit_names(parts.subspan(1), text_of("{}{}{:0{}}", stem, part.text, number, width), visit);
    }
  }
}

}  // namespace

double count_hosts(std::string_view what, std::string_view text) {
  double total = 0;
  for (std::string_view rest = trim(text); !rest.empty();) {
    const std::string_view before = rest;
    const std::vector<HostPart> parts = take_pattern(what, rest);
    if (parts.size() > most_brackets + 1)
      refuse("{}: {} has more brackets than the limit of {}", what, in_quotes(before), most_brackets);
    const double count = count_names(parts);
    total += count;
    if (total > most_hosts || count * static_cast<double>(before.size() - rest.size()) > most_host_bytes) {
      refuse("{}: {} makes {} names, and the limit is {} or 1 GB", what, in_quotes(before), number_text(count),
             number_text(most_hosts));
    }
  }
  return total;
}

void visit_hosts(std::string_view what, std::string_view text, const std::function<void(std::string_view)>& visit) {
  count_hosts(what, text);
  for (std::string_view rest = trim(text); !rest.empty();) {
    const std::vector<HostPart> parts = take_pattern(what, rest);
    if (parts.size() > 1 || !parts.front().text.empty()) visit_names(parts, "", visit);
  }
}

std::string host_list_of(const std::vector<std::string>& names) {
  constexpr std::size_t most_digits = 15;
  std::map<std::string, std::set<std::pair<std::size_t, std::string>>> by_stem;  // each number's width and digits
  for (const std::string& name : names) {
    const std::size_t end = name.find_last_not_of("0123456789") + 1;
    const std::size_t stem = name.size() - end > most_digits ? name.size() : end;
    by_stem[name.substr(0, stem)].emplace(name.size() - stem, name.substr(stem));
  }
  std::vector<std::string> parts;
  for (auto& [stem, numbers] : by_stem) {
    if (numbers.erase({0, ""}) > 0) parts.push_back(stem);
    std::vector<std::string> runs;
    for (auto first = numbers.begin(); first != numbers.end();) {
      auto last = first;
      const auto follows = [&](const auto& next) {
        return next.second == text_of("{:0{}}", std::stoull(last->second) + 1, first->first);
      };
      while (!stem.empty() && std::next(last) != numbers.end() && follows(*std::next(last))) ++last;
      runs.push_back(first == last ? first->second : first->second + '-' + last->second);
      first = std::next(last);
    }
    if (!runs.empty())
      parts.push_back(stem.empty() || numbers.size() == 1 ? stem + join(runs, ",")
                                                          : text_of("{}[{}]", stem, join(runs, ",")));
  }
  return join(parts, ",");
}

}  // namespace support
}  // namespace tailbound

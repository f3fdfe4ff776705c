#pragma once

// Specs: `name:key=value,key=value`, whose values take lists and ranges.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text/units.hpp"
#include "tailbound/table.hpp"

namespace tailbound::inline support {

struct SpecText {
  std::string_view name;
  std::string_view settings;
};

[[nodiscard]] SpecText split_spec(std::string_view text);

struct Key {
  std::string name;
  Domain domain;
  bool required = false;
  bool text = false;                 ///< its value is any one text, such as a file's name
  std::vector<std::string> choices;  ///< its values are among these words
};

/// One value for each key that a spec gave, in the order of its table of keys.
class Settings {
 public:
  /// These settings, with one more or one changed.
  [[nodiscard]] Settings with(const Key& key, const Cell& value) const;
  /// Empty if it was not given.
  [[nodiscard]] std::string text(std::string_view key) const;

  [[nodiscard]] std::optional<double> find(std::string_view key) const;
  /// The value of a required key.
  [[nodiscard]] double operator[](std::string_view key) const { return find(key).value(); }

  /// The spec that gives just these values: "pareto:alpha=3,cv=0.02".
  [[nodiscard]] std::string spec(std::string_view name) const;
  /// A column for each value: noise_cv, spike_delay_s. Without a prefix, each is named just as its key is.
  [[nodiscard]] Row columns(std::string_view prefix = "") const;

 private:
  struct Value {
    std::string key;
    Unit unit;
    Cell cell;
  };
  std::vector<Value> values_;
};

/// A flag that takes a list of numbers.
struct NumberFlag {
  std::string column;
  std::string flag;
  std::string text;  ///< empty if it was left out
  Domain domain;
  bool required = false;  ///< unless it has a fallback
  std::optional<double> fallback;
};

/// The cross product of the flags' lists, keyed by their columns.
[[nodiscard]] std::vector<Settings> read_number_flags(const std::vector<NumberFlag>& flags);

/// The cross product of the lists in `key=value,key=value`. `what` starts a refusal.
[[nodiscard]] std::vector<Settings> read_settings(std::string_view what, std::string_view text,
                                                  const std::vector<Key>& keys);

}  // namespace tailbound::inline support

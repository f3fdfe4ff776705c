#pragma once

// Specs: `name:key=value,key=value`, whose values take lists and ranges.

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/text/units.hpp"
#include "tailbound/values.hpp"

namespace tailbound {
inline namespace support {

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
  using Value = std::variant<double, std::string>;
  struct Entry {
    std::string key;
    Unit unit;
    Value value;
  };

  /// These settings, with one more or one changed.
  [[nodiscard]] Settings with(const Key& key, const Value& value) const;
  /// Empty if it was not given.
  [[nodiscard]] std::string text(std::string_view key) const;

  [[nodiscard]] std::optional<double> find(std::string_view key) const;
  /// The value of a required key.
  [[nodiscard]] double operator[](std::string_view key) const { return find(key).value(); }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// Those that are numbers.
  [[nodiscard]] std::vector<Setting> numbers() const;
  /// The spec that gives just these values: "pareto:alpha=3,cv=0.02".
  [[nodiscard]] std::string spec(std::string_view name) const;

 private:
  std::vector<Entry> entries_;
};

/// Holds settings that were given as numbers against their table of keys. `what` starts a refusal.
[[nodiscard]] Settings check_settings(std::string_view what, const std::vector<Setting>& given,
                                      const std::vector<Key>& keys);

/// The cross product of the lists in `key=value,key=value`. `what` starts a refusal.
[[nodiscard]] std::vector<Settings> read_settings(std::string_view what, std::string_view text,
                                                  const std::vector<Key>& keys);

}  // namespace support
}  // namespace tailbound

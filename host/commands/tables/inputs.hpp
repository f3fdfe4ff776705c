#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/commands/tables/columns.hpp"
#include "host/commands/tables/parameter.hpp"

namespace tailbound::commands {

/// One value of each parameter: a combination of the lists, or the first values of all.
class Point {
 public:
  Point(const Inputs& inputs, std::vector<std::size_t> picks) : inputs_(&inputs), picks_(std::move(picks)) {}

  /// Nothing if it was left out and has no default.
  template <class T = double>
  [[nodiscard]] std::optional<T> find(std::string_view name) const {
    const std::any* value = value_of(name);
    if (value == nullptr) return std::nullopt;
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(std::any_cast<std::size_t>(*value));
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      return static_cast<T>(std::any_cast<double>(*value));
    } else {
      return std::any_cast<T>(*value);
    }
  }

  /// The same, but refuses one that was left out.
  template <class T = double>
  [[nodiscard]] T get(std::string_view name) const {
    if (value_of(name) == nullptr) refuse_missing(name);
    return *find<T>(name);
  }

  [[nodiscard]] std::int64_t count(std::string_view name) const { return get<std::int64_t>(name); }
  /// Empty if it was left out.
  [[nodiscard]] std::string text(std::string_view name) const { return find<std::string>(name).value_or(""); }
  [[nodiscard]] const Inputs& inputs() const { return *inputs_; }

 private:
  [[nodiscard]] const std::any* value_of(std::string_view name) const;
  [[noreturn]] void refuse_missing(std::string_view name) const;

  const Inputs* inputs_;
  std::vector<std::size_t> picks_;  // by parameter; empty for the first values
};

/// A command's arguments, held against its table of parameters. Asking for a name that the table lacks is a logic
/// error.
class Inputs : public Point {
 public:
  /// Refuses arguments that are unknown, empty, repeated, missing or in conflict. Then it reads each with `context`, so
  /// that a fault in one is refused before any work, and even where the command has no use for it.
  Inputs(const Parameters& parameters, const Arguments& arguments, Context* context = nullptr);
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;

  [[nodiscard]] Context& context() const { return *context_; }

  /// Whether the command has such a parameter.
  [[nodiscard]] bool offers(std::string_view name) const;
  /// Whether the user gave it. For a toggle, that is its value.
  [[nodiscard]] bool given(std::string_view name) const;
  [[nodiscard]] const Arguments& arguments(std::string_view name) const;

  template <class T = double>
  [[nodiscard]] std::vector<T> all(std::string_view name) const {
    std::vector<T> found;
    for (const std::any& value : values(use(name))) found.push_back(std::any_cast<T>(value));
    return found;
  }

  /// Every combination of the swept parameters of a group. Refuses too many.
  [[nodiscard]] std::vector<Point> sweep(std::string_view group = "") const;
  /// Takes a parameter out of the sweeps, for a command that has no use for it this time.
  void ignore(std::string_view name);

  /// The only columns that the rows or a plot will show; by default, all.
  void show_only(std::vector<std::string> columns) { shown_ = std::move(columns); }
  /// A command need not work out a column that is not.
  [[nodiscard]] bool is_shown(const std::string& column) const {
    return shown_.empty() ||
           std::ranges::any_of(shown_, [&](const std::string& name) { return describes({.name = name}, column); });
  }

  /// Says that this time an input's column is no fit axis, so that a plot takes another in its place, or none.
  void plot_instead(const std::string& column, const std::string& other = "") { plotted_[column] = other; }
  [[nodiscard]] std::string plotted_for(const std::string& column) const {
    return plotted_.contains(column) ? plotted_.at(column) : column;
  }

  /// The swept parameters that have several values, in the user's order.
  [[nodiscard]] std::vector<std::string> varied() const;
  /// Those that were given, and that the command never asked for.
  [[nodiscard]] std::vector<std::string> unused() const;

 private:
  friend class Point;

  struct Slot {
    Arguments arguments;
    std::optional<Values> values;
    bool used = false;
    bool ignored = false;
  };

  [[nodiscard]] std::size_t place_of(std::string_view name) const;
  /// The same, and notes that the command asked for it.
  [[nodiscard]] std::size_t use(std::string_view name) const;
  [[nodiscard]] const Values& values(std::size_t place) const;
  void take(const Argument& argument);
  void check_company(std::size_t place) const;

  const Parameters& parameters_;
  Context* context_;
  mutable std::vector<Slot> slots_;  // by parameter
  std::vector<std::size_t> order_;   // in which the user first gave them
  std::map<std::string, std::string> plotted_;
  std::vector<std::string> shown_;
};

}  // namespace tailbound::commands

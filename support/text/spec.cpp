#include "support/text/spec.hpp"

#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"

namespace tailbound::inline support {
namespace {

/// The text given for each key. An item without `=` carries on the list of the key before it.
std::vector<std::optional<std::string>> texts_by_key(std::string_view what, std::string_view text,
                                                     const std::vector<Key>& keys) {
  std::vector<std::optional<std::string>> texts(keys.size());
  if (trim(text).empty()) return texts;
  if (keys.empty()) refuse("{}: {} is not expected, as it takes no settings", what, in_quotes(text));
  std::string* list = nullptr;
  for (const std::string_view item : split(text, ',')) {
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos && list != nullptr) {
      *list += text_of(",{}", item);
      continue;
    }
    if (equals == std::string_view::npos || equals == 0) {
      refuse("{}: {} is not key=value, as in {}=...", what, in_quotes(item), keys.front().name);
    }
    const Key& key = choose_entry(what, item.substr(0, equals), keys);
    auto& slot = texts[&key - keys.data()];
    if (slot) refuse("{}: {} is given twice in {}", what, key.name, in_quotes(text));
    list = &slot.emplace(item.substr(equals + 1));
  }
  return texts;
}

std::vector<Cell> values_of(const std::string& what, const std::string& text, const Key& key) {
  if (trim(text).empty()) refuse("{}= has no value", what);
  if (key.text) return {text};
  std::vector<Cell> values;
  if (key.choices.empty()) {
    for (const double number : read_list(what, text, key.domain)) values.emplace_back(number);
  } else {
    for (const std::string_view word : split(text, ',')) values.emplace_back(choose(what, word, key.choices));
  }
  return values;
}

std::vector<Settings> cross_product(std::string_view what, const std::vector<Key>& keys,
                                    const std::vector<std::vector<Cell>>& lists) {
  std::vector<std::size_t> sizes(lists.size());
  std::ranges::transform(lists, sizes.begin(), [](const auto& list) { return list.size(); });
  std::vector<Settings> all;
  for (const auto& pick : combinations(what, sizes)) {
    Settings& settings = all.emplace_back();
    for (std::size_t i = 0; i < keys.size(); ++i) settings = settings.with(keys[i], lists[i][pick[i]]);
  }
  return all;
}

}  // namespace

SpecText split_spec(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {trim(text), ""};
  return {trim(text.substr(0, colon)), trim(text.substr(colon + 1))};
}

Settings Settings::with(const Key& key, const Cell& value) const {
  Settings changed = *this;
  const auto old = std::ranges::find(changed.values_, key.name, &Value::key);
  (old == changed.values_.end() ? changed.values_.emplace_back() : *old) = {key.name, key.domain.unit, value};
  return changed;
}

std::optional<double> Settings::find(std::string_view key) const {
  const auto value = std::ranges::find(values_, key, &Value::key);
  return value == values_.end() ? std::nullopt : cell_number(value->cell);
}

std::string Settings::text(std::string_view key) const {
  const auto value = std::ranges::find(values_, key, &Value::key);
  return value == values_.end() ? "" : cell_text(value->cell);
}

std::string Settings::spec(std::string_view name) const {
  std::string text(name);
  for (const Value& value : values_)
    text += text_of("{}{}={}", &value == values_.data() ? ':' : ',', value.key, cell_text(value.cell));
  return text;
}

Row Settings::columns(std::string_view prefix) const {
  Row row;
  for (const auto& [key, unit, cell] : values_) {
    row.push_back({prefix.empty() ? key : text_of("{}_{}{}", prefix, key, unit == Unit::seconds ? "_s" : ""), cell});
    std::ranges::replace(row.back().column, '-', '_');
  }
  return row;
}

std::vector<Settings> read_number_flags(const std::vector<NumberFlag>& flags) {
  std::vector<Key> keys;
  std::vector<std::vector<Cell>> lists;
  for (const NumberFlag& flag : flags) {
    if (flag.text.empty() && !flag.fallback) continue;
    keys.push_back({flag.column, flag.domain});
    lists.push_back(flag.text.empty() ? std::vector<Cell>{*flag.fallback}
                                      : values_of(flag.flag, flag.text, keys.back()));
  }
  for (const NumberFlag& flag : flags) {
    if (flag.required && flag.text.empty() && !flag.fallback)
      refuse("{} is missing: give {}", flag.flag, example_of(flag.domain.unit));
  }
  return cross_product("the lists together", keys, lists);
}

std::vector<Settings> read_settings(std::string_view what, std::string_view text, const std::vector<Key>& keys) {
  const auto texts = texts_by_key(what, text, keys);
  std::vector<Key> given;
  std::vector<std::vector<Cell>> lists;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!texts[i]) continue;
    given.push_back(keys[i]);
    lists.push_back(values_of(text_of("{} {}", what, keys[i].name), *texts[i], keys[i]));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].required && !texts[i]) refuse("{}: {}= is missing from {}", what, keys[i].name, in_quotes(text));
  }

  return cross_product(text_of("{} {}", what, in_quotes(text)), given, lists);
}

}  // namespace tailbound::inline support

#include "support/text/spec.hpp"

#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/lists.hpp"

namespace tailbound {
inline namespace support {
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

std::vector<Settings::Value> values_of(const std::string& what, const std::string& text, const Key& key) {
  if (trim(text).empty()) refuse("{}= has no value", what);
  if (key.text) return {text};
  std::vector<Settings::Value> values;
  if (key.choices.empty()) {
    for (const double number : read_list(what, text, key.domain)) values.emplace_back(number);
  } else {
    for (const std::string_view word : split(text, ',')) values.emplace_back(choose(what, word, key.choices));
  }
  return values;
}

std::vector<Settings> cross_product(std::string_view what, const std::vector<Key>& keys,
                                    const std::vector<std::vector<Settings::Value>>& lists) {
  std::vector<std::size_t> sizes(lists.size());
  std::ranges::transform(lists, sizes.begin(), [](const auto& list) { return list.size(); });
  std::vector<Settings> all;
  for (const auto& pick : combinations(what, sizes)) {
    Settings& settings = all.emplace_back();
    for (std::size_t i = 0; i < keys.size(); ++i) settings = settings.with(keys[i], lists[i][pick[i]]);
  }
  return all;
}

std::string value_text(const Settings::Value& value) {
  return std::holds_alternative<double>(value) ? number_text(std::get<double>(value)) : std::get<std::string>(value);
}

}  // namespace

SpecText split_spec(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {trim(text), ""};
  return {trim(text.substr(0, colon)), trim(text.substr(colon + 1))};
}

Settings Settings::with(const Key& key, const Value& value) const {
  Settings changed = *this;
  const auto old = std::ranges::find(changed.entries_, key.name, &Entry::key);
  (old == changed.entries_.end() ? changed.entries_.emplace_back() : *old) = {key.name, key.domain.unit, value};
  return changed;
}

std::optional<double> Settings::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  if (entry == entries_.end() || !std::holds_alternative<double>(entry->value)) return std::nullopt;
  return std::get<double>(entry->value);
}

std::string Settings::text(std::string_view key) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  return entry == entries_.end() ? "" : value_text(entry->value);
}

std::vector<Setting> Settings::numbers() const {
  std::vector<Setting> all;
  for (const Entry& entry : entries_) {
    if (const auto* number = std::get_if<double>(&entry.value)) all.push_back({entry.key, *number});
  }
  return all;
}

std::string Settings::spec(std::string_view name) const {
  std::string text(name);
  for (const Entry& entry : entries_)
    text += text_of("{}{}={}", &entry == entries_.data() ? ':' : ',', entry.key, value_text(entry.value));
  return text;
}

Settings check_settings(std::string_view what, const std::vector<Setting>& given, const std::vector<Key>& keys) {
  for (const Setting& setting : given) {
    if (std::ranges::find(keys, setting.key, &Key::name) == keys.end())
      refuse("{}: it has no setting {}", what, in_quotes(setting.key));
    if (std::ranges::count(given, setting.key, &Setting::key) > 1) refuse("{}: {} is given twice", what, setting.key);
  }
  Settings settings;
  for (const Key& key : keys) {
    const auto found = std::ranges::find(given, key.name, &Setting::key);
    if (found == given.end() && key.required) refuse("{}: {} is missing", what, key.name);
    if (found == given.end()) continue;
    check_quantity(text_of("{} {}", what, key.name), found->value, key.domain);
    settings = settings.with(key, found->value);
  }
  return settings;
}

std::vector<Settings> read_settings(std::string_view what, std::string_view text, const std::vector<Key>& keys) {
  const auto texts = texts_by_key(what, text, keys);
  std::vector<Key> given;
  std::vector<std::vector<Settings::Value>> lists;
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

}  // namespace support
}  // namespace tailbound

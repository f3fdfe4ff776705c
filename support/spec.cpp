#include "support/spec.hpp"

#include "support/format.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace tailbound {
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

}  // namespace

SpecText split_spec(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {trim(text), ""};
  return {trim(text.substr(0, colon)), trim(text.substr(colon + 1))};
}

std::optional<double> Settings::find(std::string_view key) const {
  for (const Value& value : values_) {
    if (value.key.name == key) return value.number;
  }
  return std::nullopt;
}

std::string Settings::spec(std::string_view name) const {
  std::string text(name);
  for (const Value& value : values_) {
    text += text_of("{}{}={}", &value == values_.data() ? ':' : ',', value.key.name, number_text(value.number));
  }
  return text;
}

Row Settings::columns(std::string_view prefix) const {
  Row row;
  for (const auto& [key, number] : values_) {
    row.push_back({text_of("{}_{}{}", prefix, key.name, key.domain.unit == Unit::seconds ? "_s" : ""), number});
  }
  return row;
}

std::vector<Settings> read_settings(std::string_view what, std::string_view text, const std::vector<Key>& keys) {
  const auto texts = texts_by_key(what, text, keys);
  std::vector<const Key*> given;
  std::vector<std::vector<double>> lists;
  std::vector<std::size_t> sizes;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!texts[i]) continue;
    given.push_back(&keys[i]);
    lists.push_back(read_list(text_of("{} {}", what, keys[i].name), *texts[i], keys[i].domain));
    sizes.push_back(lists.back().size());
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].required && !texts[i]) refuse("{}: {}= is missing from {}", what, keys[i].name, in_quotes(text));
  }

  std::vector<Settings> all;
  for (const auto& pick : combinations(text_of("{} {}", what, in_quotes(text)), sizes)) {
    Settings& settings = all.emplace_back();
    for (std::size_t i = 0; i < given.size(); ++i) settings.set(*given[i], lists[i][pick[i]]);
  }
  return all;
}

}  // namespace tailbound

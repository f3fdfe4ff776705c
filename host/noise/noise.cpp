#include "host/noise/noise.hpp"

#include <cmath>

#include "host/noise/families.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace tailbound::noise {

std::vector<Noise> read_noise(std::string_view spec) {
  const auto [name, text] = split_spec(spec);
  if (name.empty()) refuse("--noise: {} names no family, as normal:cv=0.02 does", in_quotes(spec));
  const Family& family = choose_entry("--noise", name, families());
  std::vector<Key> keys = family.shape_keys;
  keys.push_back({"cv", {.high = 1e6}});
  keys.push_back({"scale", {.high = 1e6}});

  std::vector<Noise> all;
  for (const Settings& settings : read_settings("--noise " + family.name, text, keys)) {
    const std::string one = settings.spec(family.name);
    const auto cv = settings.find("cv");
    if (cv.has_value() == settings.find("scale").has_value()) refuse("--noise {}: give one of cv= and scale=", one);
    const Distribution standard = family.standard(settings);
    if (cv && std::isinf(standard.deviation)) {
      refuse("--noise {}: the variance is infinite, so there is no cv; give scale= in its place", one);
    }
    all.push_back(
        {one, settings.columns("noise"), around_one(standard, cv ? *cv / standard.deviation : settings["scale"])});
  }
  return all;
}

}  // namespace tailbound::noise

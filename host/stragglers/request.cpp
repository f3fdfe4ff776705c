// From the text of a request to its scenarios.

#include "host/stragglers/decisions.hpp"
#include "host/stragglers/scenario.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/lists.hpp"

namespace tailbound::stragglers {

const Key sick_prob_key{"prob", domains::share};
const Key sick_factor_key{"factor", {.low = 1, .high = 1e9}};

namespace {

std::vector<Settings> read_sick(std::string_view spec, const std::string& sought) {
  auto all =
      read_settings("--sick", spec,
                    {{"count", domains::count}, sick_prob_key, sick_factor_key, {"episode", {.low = 1, .high = 1e12}}});
  for (Settings& settings : all) {
    if (sought == "sick-prob") settings = settings.with(sick_prob_key, 0.0);
    if (sought == "sick-factor") settings = settings.with(sick_factor_key, 1.0);
  }
  const Settings& first = all.front();
  if (first.find("count").has_value() == first.find("prob").has_value()) {
    refuse("--sick {}: {}", in_quotes(spec),
           sought == "sick-prob" ? "--solve sick-prob takes no count=" : "give one of count= and prob=");
  }
  if (!first.find("factor")) refuse("--sick: factor= is missing from {}", in_quotes(spec));
  if (first.find("count") && first.find("episode"))
    refuse("--sick {}: episode= goes with prob=, as count= nodes are always sick", in_quotes(spec));
  return all;
}

/// The cross product of a request's lists, the last one given varying fastest.
class Choices {
 public:
  explicit Choices(const Choice& base) : all_{base} {}

  template <class Member, class T>
  void vary(Member Choice::*member, const std::vector<T>& values) {
    limit_combinations("the lists together", static_cast<double>(all_.size()) * static_cast<double>(values.size()));
    std::vector<Choice> product;
    product.reserve(all_.size() * values.size());
    for (const Choice& choice : all_) {
      for (const T& value : values) product.emplace_back(choice).*member = value;
    }
    all_ = std::move(product);
  }

  void vary_number(std::optional<double> Choice::*member, const char* flag, const std::string& text,
                   const Domain& domain) {
    if (!text.empty()) vary(member, read_list(flag, text, domain));
  }

  template <class T, class Read>
  void vary_specs(T Choice::*member, const char* flag, const std::vector<std::string>& specs, const Read& read) {
    std::vector<T> values;
    for (const std::string& spec : specs) {
      for (T& value : read(spec)) values.push_back(std::move(value));
      limit_combinations(flag, static_cast<double>(values.size()));
    }
    if (!specs.empty()) vary(member, values);
  }

  [[nodiscard]] const std::vector<Choice>& all() const { return all_; }

 private:
  std::vector<Choice> all_;
};

}  // namespace

std::vector<Scenario> read_scenarios(const BarrierRequest& request, std::uint64_t seed,
                                     std::vector<std::string>& warnings) {
  if (request.ranks.empty()) refuse("--ranks is missing; try --ranks 100k");
  const std::vector<double> ranks = read_list("--ranks", request.ranks, domains::positive_count);
  const std::string sought = read_sought(request);
  if (!request.restart.empty() && request.sick.empty())
    refuse("--restart {} needs --sick: it prices draining the sick nodes", printable(request.restart));

  Choices choices({.method = request.method});
  choices.vary_specs(&Choice::noise, "--noise",
                     request.noise.empty() ? std::vector<std::string>{"normal:cv=0.02"} : request.noise,
                     [&](const std::string& spec) { return noise::read_noise(spec, warnings, sought == "cv"); });
  choices.vary_specs(&Choice::sick, "--sick", request.sick,
                     [&](const std::string& spec) { return read_sick(spec, sought); });
  choices.vary_specs(&Choice::spike, "--spike", request.spike, [](const std::string& spec) {
    return read_settings("--spike", spec, {{"prob", domains::share, true}, {"delay", domains::duration, true}});
  });
  choices.vary_specs(&Choice::sync, "--sync", request.sync, read_sync);
  choices.vary_number(&Choice::rank_spread, "--rank-spread", request.rank_spread, domains::non_negative);
  choices.vary_number(&Choice::ranks_per_node, "--ranks-per-node", request.ranks_per_node, domains::positive_count);
  choices.vary_number(&Choice::mean_s, "--mean", request.mean, domains::positive_duration);
  choices.vary_number(&Choice::steps, "--steps", request.steps, domains::positive_count);
  choices.vary_number(&Choice::restart_s, "--restart", request.restart, domains::duration);
  choices.vary_number(&Choice::budget, "--budget", request.budget, {.high = 0.999999, .above_low = true});
  choices.vary(&Choice::ranks, ranks);

  std::vector<Scenario> scenarios;
  for (const Choice& choice : choices.all()) {
    if (sought == "cv" && !choice.noise.with_cv) refuse("--solve cv: --noise {} has no cv to set", choice.noise.spec);
    if (request.histogram && choice.sync.drifts())
      refuse("--histogram: under --sync {} no single step has a time", choice.sync.spec);
    scenarios.push_back(make_scenario(choice, seed, warnings));
  }
  return scenarios;
}

}  // namespace tailbound::stragglers

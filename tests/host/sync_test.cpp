#include <random>

#include "support/numerics/statistics.hpp"
#include "tailbound/barrier.hpp"
#include "tests/helpers.hpp"

namespace tailbound {
namespace {

using Times = std::vector<double>;
/// Gives the finishing times of step t, from those of all earlier steps and the work.
using PlainRule = std::function<Times(const std::vector<Times>& finished, Times work)>;

double latest_in(const Times& times) { return *std::max_element(times.begin(), times.end()); }

PlainRule starting_at(const std::function<double(const std::vector<Times>&, std::size_t rank)>& start) {
  return [start](const std::vector<Times>& finished, Times work) {
    for (std::size_t rank = 0; rank < work.size(); ++rank) work[rank] += start(finished, rank);
    return work;
  };
}

/// The step time of 12 ranks with exponential:cv=0.3, in doubles and straight from the definitions.
void expect_plain_result(const std::string& sync, const PlainRule& rule) {
  std::mt19937 random(1);
  std::exponential_distribution<double> draw(1 / 0.3);
  Times rates;
  for (int run = 0; run < 16; ++run) {
    std::vector<Times> finished{Times(12)};
    while (finished.size() <= 1200) {
      Times work(12);
      for (double& time : work) time = 0.7 + draw(random);
      finished.push_back(rule(finished, work));
    }
    rates.push_back((latest_in(finished[1200]) - latest_in(finished[200])) / 1000);
  }
  const Table row =
      barrier({.ranks = "12", .noise = {"exponential:cv=0.3"}, .sync = {sync}, .method = "direct", .steps = "64k"})
          .table;
  // The plain mean is of 16 runs of 1,000 steps. The product's has four times the steps, and so half the error.
  const double plain_error = deviation_of(rates) / std::sqrt(16);
  EXPECT_NEAR(row.number(0, "step_mean_s"), mean_of(rates), 4 * std::hypot(plain_error, plain_error / 2)) << sync;
}

TEST(Sync, EachPatternEqualsAPlainSimulation) {
  const auto meets = [](const std::vector<Times>& finished) { return (finished.size() - 1) % 4 == 0; };
  expect_plain_result("every:steps=4", starting_at([&](const auto& f, std::size_t r) {
                        return meets(f) ? latest_in(f.back()) : f.back()[r];
                      }));
  expect_plain_result("groups:size=5,every=4", starting_at([&](const auto& f, std::size_t r) {
                        const auto first = f.back().begin() + r / 5 * 5;
                        return meets(f) ? latest_in(f.back())
                                        : *std::max_element(first, r < 10 ? first + 5 : f.back().end());
                      }));
  expect_plain_result("stale:steps=1", starting_at([](const auto& f, std::size_t r) {
                        return std::max(f.back()[r], f.size() < 2 ? 0 : latest_in(f[f.size() - 2]));
                      }));
  expect_plain_result("halo:dims=2", starting_at([](const auto& f, std::size_t r) {
                        const Times& last = f.back();
                        return std::max({last[r], last[(r + 4) % 12], last[(r + 8) % 12], last[r / 4 * 4 + (r + 1) % 4],
                                         last[r / 4 * 4 + (r + 3) % 4]});
                      }));
  expect_plain_result("drop:ranks=2", [](const std::vector<Times>& finished, Times work) {
    std::sort(work.begin(), work.end());
    return Times(12, finished.back()[0] + work[9]);
  });
}

TEST(Sync, ExactAnswersMeetClosedForms) {
  // The third largest of n exponentials has the mean 1/3 + ... + 1/n.
  const Table dropped = barrier({.ranks = "5", .noise = {"exponential:cv=1"}, .sync = {"drop:ranks=2"}}).table;
  const double mean = 1.0 / 3 + 1.0 / 4 + 1.0 / 5;
  EXPECT_NEAR(dropped.number(0, "step_mean_s"), mean, 1e-11);
  EXPECT_NEAR(dropped.number(0, "loss"), 1 - 0.6 / mean, 1e-11);
  EXPECT_NEAR(barrier({.ranks = "2", .sync = {"every:steps=16"}}).table.number(0, "step_mean_s"),
              1 + 0.005 / std::sqrt(M_PI), 1e-11);
}

TEST(Sync, ClocksStayRightOverMillionsOfSteps) {
  // Three ranks on a ring all neighbour each other, which is a barrier.
  const Table rows = barrier({.ranks = "3", .sync = {"halo:dims=1"}, .steps = "2M"}).table;
  EXPECT_NEAR(rows.number(0, "step_mean_s"), 1 + 0.03 / std::sqrt(M_PI), 4 * 0.015 / std::sqrt(2e6));
  EXPECT_EQ(rows.text(0, "step_p50_s"), "");
}

TEST(Sync, AnUnfinishedTransientWidensTheInterval) {
  // The slowest rank sets the pace in the end, but the others are allowed a million steps' lead.
  const Report report = barrier({.ranks = "2",
                                 .noise = {"normal:cv=0"},
                                 .sick = {"count=1,factor=1.1"},
                                 .sync = {"stale:steps=1M"},
                                 .steps = "800"});
  EXPECT_THAT(report.warnings, warns_of("transient"));
  EXPECT_LT(report.table.number(0, "step_mean_lo_s"), 1.051);
  EXPECT_GT(report.table.number(0, "step_mean_hi_s"), 1.099);
}

TEST(Sync, IntervalsCoverUnderEpisodes) {
  constexpr int seeds = 100;
  int covered = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Table row =
        barrier({.ranks = "8", .sick = {"prob=0.1,factor=2,episode=10"}, .ranks_per_node = "2", .steps = "4k"},
                {.backend = "cpu", .seed = seed})
            .table;
    const double exact = row.number(0, "exact_mean_s");
    covered += row.number(0, "step_mean_lo_s") <= exact && exact <= row.number(0, "step_mean_hi_s") ? 1 : 0;
  }
  EXPECT_NEAR(covered, 0.95 * seeds, 3 * std::sqrt(seeds * 0.95 * 0.05));
}

TEST(Sync, ALongRoundShowsProgressAndCanBeStopped) {
  const Sandbox box;
  double share = 0;
  const RunOptions options{.backend = "cpu",
                           .threads = 1,
                           .progress = [&](const std::string&, double now) { share = now; },
                           .checkpoint = box.path("state"),
                           .stop = [&] { return share > 0; }};
  EXPECT_THROW(static_cast<void>(
                   barrier({.ranks = "8", .sync = {"every:steps=1e7"}, .method = "direct", .steps = "1e7"}, options)),
               RunError);
  EXPECT_LT(share, 0.01);
}

TEST(Sync, WhatCannotServeIsRefused) {
  EXPECT_REFUSED(barrier({.ranks = "8", .sync = {"drop:ranks=8"}}), "all 8");
  EXPECT_REFUSED(barrier({.ranks = "8", .sync = {"halo:dims=2"}, .method = "exact"}), "halo:dims=2");
  EXPECT_REFUSED(barrier({.ranks = "8", .sick = {"prob=0.1,factor=2,episode=9"}, .method = "order"}), "independent");
  EXPECT_REFUSED(barrier({.ranks = "8", .sick = {"prob=0.9,factor=2,episode=2"}}), "episode=2");
}

TEST(Decisions, SolvingInvertsClosedForms) {
  const auto largest = [](BarrierRequest request, const std::string& column) {
    request.budget = "20%";  // a step of 1.25
    return barrier(request).table.number(0, column);
  };
  const std::vector<std::string> calm{"normal:cv=0"};
  EXPECT_NEAR(largest({.ranks = "2", .noise = {"normal"}, .solve = "cv"}, "max_cv"), 0.25 * std::sqrt(M_PI), 1e-8);
  EXPECT_NEAR(largest({.ranks = "2", .noise = calm, .solve = "rank-spread"}, "max_rank_spread"), 0.25 / 0.674489750196,
              1e-8);
  EXPECT_NEAR(largest({.ranks = "10", .noise = calm, .sick = {"factor=2"}, .solve = "sick-prob"}, "max_sick_prob"),
              1 - std::pow(0.75, 0.1), 1e-8);
  EXPECT_NEAR(largest({.ranks = "10", .noise = calm, .sick = {"count=1"}, .solve = "sick-factor"}, "max_sick_factor"),
              1.25, 1e-8);
  EXPECT_EQ(largest({.ranks = "1", .solve = "cv"}, "max_cv"), INFINITY);
}

TEST(Decisions, ABudgetThatIsAlreadySpentHasNoAnswer) {
  const Report report = barrier({.ranks = "16k", .sick = {"factor=2"}, .budget = "1%", .solve = "sick-prob"});
  EXPECT_EQ(report.table.text(0, "max_sick_prob"), "");
  EXPECT_THAT(report.warnings, warns_of("over the budget"));
}

TEST(Decisions, DrainingPaysAfterTheRestartOverTheGain) {
  const Table row =
      barrier(
          {.ranks = "64", .noise = {"normal:cv=0"}, .mean = "2s", .sick = {"count=1,factor=1.25"}, .restart = "10min"})
          .table;
  EXPECT_NEAR(row.number(0, "drain_pays_after_steps"), 600 / 0.5, 1e-6);
}

}  // namespace
}  // namespace tailbound

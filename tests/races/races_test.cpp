// Each multi-threaded path, at about the least size that it shares among threads. ThreadSanitizer is the judge, and the
// assertions only make sure that the path was taken.

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <set>
#include <thread>

#include "tailbound/barrier.hpp"
#include "tailbound/costs.hpp"
#include "tailbound/flows.hpp"
#include "tailbound/packets.hpp"
#include "tailbound/replay.hpp"
#include "tailbound/topology.hpp"

namespace tailbound {
namespace {

const RunOptions three_threads{.backend = "cpu", .threads = 3};

/// Three chunks of 16,384 steps.
const BarrierRequest sampled_steps{.ranks = "8",
                                   .sick = {"prob=0.01,factor=1.2"},
                                   .ranks_per_node = "2",
                                   .spike = {"prob=0.01,delay=0.1"},
                                   .method = "direct",
                                   .steps = "40k"};
const BarrierRequest coupled_steps{.ranks = "16", .sync = {"halo:dims=2"}, .steps = "2k"};
const Networks damaged_torus{.topologies = {"torus:14x14x14"}, .fail_links = "1%"};

void expect_three_workers(const Report& report) { EXPECT_EQ(report.work.threads, 3); }

/// Increments one counter from two threads, and exits.
[[noreturn]] void race_and_exit() {
  int counter = 0;
  std::thread other([&] { ++counter; });
  ++counter;
  other.join();
  std::exit(0);
}

TEST(RaceCheck, ARaceFailsItsTest) { EXPECT_DEATH(race_and_exit(), "ThreadSanitizer: data race"); }

TEST(RaceCheck, TheLibraryNeedsNothingOfLibgomp) {
  EXPECT_EQ(dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr)
      << "the library uses an OpenMP call that visible_threads.cpp lacks";
}

TEST(NoRace, InTheSampler) {
  expect_three_workers(barrier(sampled_steps, three_threads));
  expect_three_workers(barrier({.ranks = "100k", .method = "order", .steps = "100k"}, three_threads));
}

TEST(NoRace, InTheSamplerWithRejectionThresholds) {
  expect_three_workers(
      barrier({.ranks = "2048", .rank_spread = "0.01", .method = "direct", .steps = "4100"}, three_threads));
}

TEST(NoRace, InClocks) {
  for (const char* sync : {"every:steps=2", "groups:size=2,every=2", "drop:ranks=1"})
    expect_three_workers(barrier({.ranks = "4", .sync = {sync}, .method = "direct", .steps = "17k"}, three_threads));
  for (const char* sync : {"barrier", "stale:steps=1", "halo:dims=2"}) {
    expect_three_workers(barrier(
        {.ranks = "16", .sick = {"prob=0.1,factor=2,episode=4"}, .ranks_per_node = "2", .sync = {sync}, .steps = "2k"},
        three_threads));
  }
}

TEST(NoRace, InTheSweep) {
  expect_three_workers(distances({damaged_torus}, three_threads));
  expect_three_workers(distances({{.topologies = {"jellyfish:n=3000,degree=5"}}}, three_threads));
}

TEST(NoRace, InPlanningASweep) {
  // A thread is worth 2^18 arcs, and this has over twice that.
  const Report report = distances({{.topologies = {"complete:730"}, .fail_links = "1"}}, three_threads);
  EXPECT_EQ(report.table.number(0, "distance_sum"), 730 * 729 + 2);
}

TEST(NoRace, InTheEvenSplitAndTheBracket) {
  // A block has more than one chunk beyond 1,024 destinations.
  const Report report = aas({.networks = {.topologies = {"jellyfish:n=1040,degree=3"}}, .gap = "25%"}, three_threads);
  EXPECT_LE(report.table.number(0, "gap"), 0.25);
  EXPECT_EQ(report.work.unit, "paths");
}

TEST(NoRace, InCheckingTheBracketsBound) {
  const Report report = aas({.networks = {.topologies = {"jellyfish:n=40,degree=4"}}, .gap = "1%"}, three_threads);
  EXPECT_GT(report.table.number(0, "flow_bound"), 0);
}

TEST(NoRace, InFlows) {
  const Report report = flows(
      {.networks = {{"fattree:k=8"}}, .pattern = "alltoall", .size = "1", .bandwidth = "1", .routing = "ecmp,spray"},
      three_threads);
  EXPECT_EQ(report.table.size(), 2);
}

TEST(NoRace, InPackets) {
  Context context(three_threads);
  for (const FlowControl control : {FlowControl::pfc, FlowControl::credit}) {
    const Routing routing = control == FlowControl::pfc ? Routing::ecmp : Routing::adaptive;
    const PacketModel model{.traffic = {.fabric = {Network::from_spec("fattree:k=8"), routing, RankPlacement::random},
                                        .pattern = RingAllReduceTraffic(),
                                        .size_bytes = 80e3,
                                        .bandwidth_Bps = 50e9,
                                        .group = 2},
                            .settings = {.flow_control = control}};
    EXPECT_EQ(evaluate(model, context).status, PacketStatus::done);
  }
}

TEST(NoRace, InReplay) {
  Context context(three_threads);
  const InputFile file{"w", std::make_shared<const std::string>("DATA\n1\nl -1 9 NONE 0 9 NONE 0 9 ALLREDUCE 99 1\n")};
  const ReplayModel model{.workload = read_workloads({file}, context).front(),
                          .ranks = 16,
                          .bandwidth_Bps = 1e9,
                          .fabric = JobFabric{Network::from_spec("fattree:k=4")},
                          .stragglers = BarrierModel{.steps = 6}};
  EXPECT_EQ(evaluate(model, context).steps, 6);
}

/// Stops a request in its first wave and resumes it. `progress` keeps plain state, as it is promised one caller at a
/// time, and `stop` is promised nothing.
void stop_and_resume(const std::function<Report(const RunOptions&)>& request) {
  std::vector<double> shares;
  std::atomic<bool> started = false;
  RunOptions options = three_threads;
  options.checkpoint = testing::TempDir() + "tailbound-races-" + std::to_string(getpid());
  options.progress = [&](const std::string& /*task*/, double share) {
    shares.push_back(share);
    if (share > 0) started.store(true, std::memory_order_relaxed);
  };
  options.stop = [&] { return started.load(std::memory_order_relaxed); };
  EXPECT_THROW(static_cast<void>(request(options)), RunError);
  options.stop = [] { return false; };
  EXPECT_THAT(request(options).notes, testing::Contains(testing::HasSubstr("went on from")));
  std::filesystem::remove(options.checkpoint);
}

TEST(NoRace, InCheckpointWavesAndCallbacks) {
  stop_and_resume(
      [](const RunOptions& options) { return barrier({.ranks = "8", .method = "direct", .steps = "200k"}, options); });
  stop_and_resume([](const RunOptions& options) { return barrier(coupled_steps, options); });
  stop_and_resume([](const RunOptions& options) { return distances({damaged_torus}, options); });
}

TEST(NoRace, InCallbacksFromWithinLongChunks) {
  // Every worker reports from within a long replica, where otherwise only the first reports.
  std::set<std::thread::id> callers;
  RunOptions options = three_threads;
  options.progress = [&](const std::string& /*task*/, double /*share*/) { callers.insert(std::this_thread::get_id()); };
  static_cast<void>(barrier(coupled_steps, options));
  EXPECT_GT(callers.size(), 1);
}

/// The calls are the first in their process, so whatever the library sets up on first use is set up in both at once.
void expect_same_rows_at_once(const std::function<Report()>& request) {
  auto other = std::async(std::launch::async, request);
  const Table rows = request().table;
  ASSERT_GT(rows.size(), 0);
  EXPECT_EQ(render(rows, Format::csv), render(other.get().table, Format::csv));
}

TEST(NoRace, BetweenTwoStragglerCalls) {
  expect_same_rows_at_once([] { return barrier(sampled_steps); });
  expect_same_rows_at_once([] { return barrier(coupled_steps); });
  expect_same_rows_at_once([] {
    return barrier({.ranks = "64", .noise = {"student:df=4,cv=0.02", "weibull:shape=0.7,cv=0.02"}});
  });
}

TEST(NoRace, BetweenTwoNetworkCalls) {
  expect_same_rows_at_once(
      [] { return aas({.networks = {.topologies = {"torus:5x6"}, .fail_links = "4"}, .gap = "5%"}); });
  expect_same_rows_at_once([] {
    return step({.compute = "1",
                 .overlap = "0",
                 .dp = "8",
                 .dp_bytes = "1",
                 .link = {"0", "1"},
                 .networks = {{"fattree:k=4"}}});
  });
}

}  // namespace
}  // namespace tailbound

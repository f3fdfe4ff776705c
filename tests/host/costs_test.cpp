#include "tailbound/costs.hpp"

#include "support/base/format.hpp"
#include "tests/helpers.hpp"

namespace tailbound {
namespace {

std::vector<double> column_of(const Table& table, const std::string& column) {
  std::vector<double> values(table.size());
  for (std::size_t row = 0; row < table.size(); ++row) values[row] = table.number(row, column);
  return values;
}

auto near_each(const std::vector<double>& values) { return testing::Pointwise(testing::DoubleNear(1e-9), values); }

TEST(Collectives, CostTheirRoundsAndBytes) {
  // A round costs 100 and a size 1. Five ranks take three levels, and 0 to 4 have five one-bits.
  const auto times = [](const char* op) {
    return column_of(collective({.op = op, .ranks = "5", .size = "1", .link = {"100", "1"}}).table, "time_s");
  };
  EXPECT_THAT(times("allreduce"), near_each({303, 801.6, 601.6}));
  EXPECT_THAT(times("bcast"), near_each({404, 303, 701.6}));
  EXPECT_THAT(times("reduce"), near_each({404, 303}));
  EXPECT_THAT(times("reduce-scatter"), near_each({400.8, 300.8}));
  EXPECT_THAT(times("alltoall"), near_each({404, 305}));
  for (const char* op : {"scatter", "gather", "allgather"}) EXPECT_THAT(times(op), near_each({404, 304}));
}

TEST(Collectives, TiesAndRegimes) {
  const LinkCost link{"2.5us", "25GB/s"};
  EXPECT_NEAR(collective({.op = "allreduce", .ranks = "8", .link = link, .tie = "ring,recursive-doubling"})
                  .table.number(0, "tie_bytes"),
              11 * 62500 / 1.25, 1e-6);
  EXPECT_EQ(collective({.op = "gather", .ranks = "8", .size = "1", .link = {"0", "1"}, .best = true})
                .table.text(0, "algorithm"),
            "binomial");
  EXPECT_EQ(collective({.op = "send", .size = "64KiB", .link = link}).table.text(0, "regime"), "balanced");
  EXPECT_THAT(column_of(collective({.op = "allreduce", .ranks = "1", .size = "1GB", .link = link}).table, "time_s"),
              testing::ElementsAre(0, 0, 0));
  EXPECT_DOUBLE_EQ(collective({.op = "allgather", .ranks = "4", .total_size = "1GB", .link = {"0", "7"}})
                       .table.number(0, "busbw_Bps"),
                   7);
  EXPECT_REFUSED(collective({.op = "allreduce", .ranks = "8", .size = "-1", .link = link}), "'-1'");
}

TEST(Partitions, EqualDealingTheElementsOut) {
  for (int elements = 0; elements < 30; ++elements) {
    for (const int block : {1, 2, 7}) {
      std::vector<double> counts(4);
      for (int i = 0; i < elements; ++i) ++counts[i / block % 4];
      const Table rows = partition({std::to_string(elements), "4", "block-cyclic:" + std::to_string(block)}).table;
      EXPECT_EQ(column_of(rows, "count"), counts);
      EXPECT_EQ(rows.number(3, "displ"), elements - counts[3]);
    }
  }
}

TEST(Partitions, OnlyRanksWithWorkAreBilled) {
  const Table row =
      partition({.elements = "3", .ranks = "8", .bill = true, .element_time = "1000", .link = {"100", "1"}}).table;
  EXPECT_EQ(row.number(0, "time_s"), 1000 + 6 * 100 + 2 * 3 * 8);
}

TEST(Scaling, LawsAndTheirLargestRankCounts) {
  EXPECT_DOUBLE_EQ(scaling({.serial = "0.1", .ranks = "11"}).table.number(0, "speedup"), 5.5);
  EXPECT_DOUBLE_EQ(scaling({.serial = "0.1", .ranks = "11", .weak = true}).table.number(0, "speedup"), 10);
  EXPECT_THAT(column_of(scaling({.serial = "0,0.02,0.1", .target_efficiency = "0.5"}).table, "max_ranks"),
              testing::ElementsAre(INFINITY, 51, 11));
  EXPECT_EQ(scaling({.serial = "0.2", .target_efficiency = "0.9", .weak = true}).table.number(0, "max_ranks"), 2);
}

TEST(Scaling, RunsGiveTheirSerialShareAndAPrediction) {
  // t = 10 + 90 / N, with one run in three at one rank disturbed.
  const std::string runs = "Nodes\tWall time (min)\n1\t100\n1\t300\n1\t100\n2\t55\n10\t19\n90\t11\n";
  const Table rows = scaling({.file = Sandbox().write("runs", runs), .predict = "900"}).table;
  EXPECT_NEAR(rows.number(2, "karp_flatt"), 0.1, 1e-12);
  EXPECT_NEAR(rows.number(4, "time_s"), 10.1 * 60, 1e-6);
  EXPECT_EQ(rows.text(4, "regime"), "plateau");
}

TEST(Scaling, EachGroupIsMeasuredAgainstItsOwnSmallestRun) {
  // The groups are interleaved, and it takes both labels to tell them apart. Their times are 20 + 80 / N, 120 / N and
  // 30 + 40 / N.
  const Sandbox box;
  const std::string runs = box.write("runs",
                                     "code,mesh,ranks,time_s\n"
                                     "a,fine,1,100\nb,fine,2,60\na,coarse,4,40\n"
                                     "a,fine,2,60\nb,fine,4,30\na,coarse,2,50\n"
                                     "a,fine,4,40\nb,fine,8,15\na,coarse,8,35\n");
  const Table rows = scaling({.file = runs, .predict = "16", .by = "code,mesh"}).table;
  EXPECT_THAT(column_of(rows, "ranks"), testing::ElementsAre(1, 2, 4, 16, 2, 4, 8, 16, 2, 4, 8, 16));
  EXPECT_THAT(column_of(rows, "time_s"), near_each({100, 60, 40, 25, 60, 30, 15, 7.5, 50, 40, 35, 32.5}));
  EXPECT_THAT(column_of(rows, "speedup"),
              near_each({1, 100.0 / 60, 2.5, 4, 1, 2, 4, 8, 1, 1.25, 50.0 / 35, 50 / 32.5}));
  EXPECT_THAT(column_of(rows, "efficiency"),
              near_each({1, 50.0 / 60, 0.625, 0.25, 1, 1, 1, 1, 1, 0.625, 12.5 / 35, 6.25 / 32.5}));
  // Karp-Flatt is the serial share of the group's smallest run.
  for (const auto& [row, label, serial] :
       {std::tuple{2, "a fine", 20.0 / 100}, {6, "b fine", 0.0}, {10, "a coarse", 30.0 / 50}}) {
    EXPECT_EQ(rows.text(row, "code") + " " + rows.text(row, "mesh"), label);
    EXPECT_NEAR(rows.number(row, "karp_flatt"), serial, 1e-12) << label;
  }

  // By the code alone, the two meshes are repeats and give their median.
  const Table by_code = scaling({.file = runs, .by = "code"}).table;
  EXPECT_THAT(column_of(by_code, "runs"), testing::ElementsAre(1, 2, 2, 1, 1, 1, 1));
  EXPECT_THAT(column_of(by_code, "time_s"), near_each({100, 55, 40, 35, 60, 30, 15}));
  EXPECT_REFUSED(scaling({.file = runs, .by = "compiler"}), "compiler");
}

/// Its ring over four ranks takes 6 rounds of 0.01 s, and 2 x 3/4 x 2 GB at 10 GB/s, which is 0.3 s times the slowdown.
StepRequest step_of_four_replicas() {
  return {.compute = "2",
          .overlap = "0.25",
          .dp = "4",
          .dp_bytes = "2GB",
          .link = {"10ms", "10GB/s"},
          .network_slowdown = "1,3"};
}

TEST(Step, TensorParallelBytesTakeTheirOwnLinksAndEscapeTheSlowdown) {
  StepRequest request = step_of_four_replicas();
  request.tp = "8";
  request.tp_bytes = "50GB";
  request.tp_bandwidth = "100GB/s";
  const Table rows = step(request).table;
  EXPECT_THAT(column_of(rows, "ranks"), testing::ElementsAre(32, 32));
  EXPECT_THAT(column_of(rows, "comm_s"), near_each({0.06 + 0.3 + 0.5, 0.06 + 3 * 0.3 + 0.5}));
  EXPECT_THAT(column_of(rows, "step_s"), near_each({2 + 0.75 * 0.86, 2 + 0.75 * 1.46}));
  request.tp_bandwidth = "";
  EXPECT_REFUSED(step(request), "--tp-bandwidth");
}

TEST(Step, PipelineBytesCrossTheNetworkAndPayItsSlowdown) {
  StepRequest request = step_of_four_replicas();
  request.pp = "5";
  request.pp_bytes = "7GB";
  const Table rows = step(request).table;
  EXPECT_THAT(column_of(rows, "ranks"), testing::ElementsAre(20, 20));
  EXPECT_THAT(column_of(rows, "comm_s"), near_each({0.06 + 0.3 + 0.7, 0.06 + 3 * (0.3 + 0.7)}));
  EXPECT_THAT(column_of(rows, "step_s"), near_each({2 + 0.75 * 1.06, 2 + 0.75 * 3.06}));
}

TEST(Step, ASolvedSlowdownAppliesToPipelineBytesAndNotToTensorParallelOnes) {
  StepRequest request = step_of_four_replicas();
  request.tp = "8";
  request.tp_bytes = "50GB";
  request.tp_bandwidth = "100GB/s";
  request.pp = "5";
  request.pp_bytes = "7GB";
  request.network_slowdown = "";
  request.kernel_mfu = "0.7";
  request.match_mfu = "0.4";
  // The step takes 2 x 0.7 / 0.4 = 3.5 s, so 1.5 s are exposed, which is three quarters of 0.56 + slowdown x 1.
  EXPECT_NEAR(step(request).table.number(0, "network_slowdown"), 1.44, 1e-9);
}

TEST(Step, SolvingInvertsTheModel) {
  StepRequest request{.compute = "1",
                      .overlap = "0.5",
                      .dp = "2",
                      .dp_bytes = "0.5",
                      .link = {"0.05", "1"},
                      .network_slowdown = "2,8",
                      .kernel_mfu = "0.6"};
  // Communication takes 1.1, half of it hidden, and then 4.1, of which only the compute's 1 can be.
  EXPECT_THAT(column_of(step(request).table, "step_s"), near_each({1.55, 4.1}));
  request.network_slowdown = "";
  request.match_mfu = text_of("{},{}", 0.6 / 1.55, 0.6 / 4.1);
  EXPECT_THAT(column_of(step(request).table, "network_slowdown"), near_each({2, 8}));
  request.match_mfu = "0.5";
  EXPECT_REFUSED(step(request), "--match-mfu 0.5");
  request.solve = "overlap";
  EXPECT_NEAR(step(request).table.number(0, "overlap"), 2.0 / 3, 1e-12);
}

TEST(Step, TheStragglerTermIsTheBarriers) {
  const Table row = step({.compute = "2",
                          .overlap = "1",
                          .dp = "2",
                          .dp_bytes = "0",
                          .link = {"0", "1"},
                          .noise = {.noise = {"normal:cv=0.1"}}})
                        .table;
  EXPECT_NEAR(row.number(0, "straggler_s"), 0.2 / std::sqrt(M_PI), 1e-10);
  EXPECT_REFUSED(step({.compute = "1", .overlap = "1.5", .dp = "2", .dp_bytes = "1", .link = {"0", "1"}}), "1.5");
}

TEST(Step, WorkThatIsDroppedIsNotUseful) {
  const Table row = step({.compute = "1",
                          .overlap = "1",
                          .dp = "8",
                          .dp_bytes = "0",
                          .link = {"0", "1"},
                          .noise = {.noise = {"normal:cv=0"}, .sync = {"drop:ranks=6"}}})
                        .table;
  EXPECT_NEAR(row.number(0, "relative_mfu"), 0.25, 1e-10);
}

TEST(Calibrate, TheUsersCollectivePicksFromALogOfSeveral) {
  const Sandbox box;
  const std::string log =
      box.write("t", "collective,ranks,size_bytes,time_s\nbcast,2,8,9\nallreduce,2,8,1\nallreduce,4,8,2\n");
  EXPECT_NEAR(calibrate({.files = {log}, .collective = "allreduce", .predict = "16"}).table.number(0, "model_s"), 4,
              1e-9);
  const Report contradicted = calibrate({.files = {log}, .ranks = "3", .collective = "gather"});
  EXPECT_THAT(contradicted.warnings, warns_of("--collective gather is not used"));
  EXPECT_THAT(contradicted.warnings, warns_of("--ranks 3 is not used"));
}

TEST(Calibrate, ReadsEachToolsOutput) {
  const Sandbox box;
  const Table rows =
      calibrate({{box.write("all_gather.log",
                            "[1,0]<stdout>:# nThread 1 nGpus 1\n[1,0]<stdout>:#   Rank  0 Pid 7 on a\n[1,0]<stdout>:#  "
                            " Rank  3 Pid 8 on b\n"
                            "[1,0]<stdout>:#  size  count  type  redop  time  algbw  busbw  error\n[1,0]<stdout>: 0 0 "
                            "float 1.0 0 0 N/A\n"
                            "[1,2]<stdout>:b:1:2 [0] NCCL INFO Ring 00\n[1,0]<stdout>: 64 16 float 11.0 0 0 N/A\n"
                            "# nThread 1\n#  Rank  1 Group 0 Pid 7\n#  size  count  type  redop  root  time  algbw  "
                            "busbw #wrong\n 64 16 float sum -1 12.0 0 0 0\n"
                            "0: # OSU MPI Latency Test v7\n0: # Size   Latency (us)\n0: 0  1.0\n0: 8  13.0\n"
                            "# OSU MPI Bandwidth Test v7\n# Size   Bandwidth (MB/s)\n28  2.0\n"
                            "# Benchmarking Bcast \n# #processes = 16 \n   #bytes #repetitions  t_min[usec]  "
                            "t_max[usec]  t_avg[usec]\n 4 1000 1.0 99.0 15.0\n")}})
          .table;
  EXPECT_THAT(column_of(rows, "min_time_s"), near_each({11e-6, 12e-6, 13e-6, 14e-6, 15e-6}));
  EXPECT_THAT(column_of(rows, "ranks"), testing::ElementsAre(4, 2, 2, 2, 16));
  EXPECT_EQ(rows.text(0, "collective"), "allgather");
  EXPECT_EQ(rows.text(3, "latency_s"), "");
  EXPECT_EQ(collective({.op = "send", .size = "0", .link = {.calibration = box.path("all_gather.log")}})
                .table.number(0, "time_s"),
            13e-6);
  EXPECT_REFUSED(calibrate({{box.write("failed", "# nThread 1\nTest NCCL failure\n")}}), "no usable row");
}

TEST(Calibrate, PointsCarryTheTermsOfTheirSegment) {
  // 10 + m up to 4 bytes, and 500 + m / 4 from 100.
  const Table rows =
      calibrate(
          {.files = {Sandbox().write("t", "size_bytes,time_s\n1,11\n2,12\n4,14\n100,525\n200,550\n400,600\n800,700\n")},
           .points = true})
          .table;
  EXPECT_THAT(column_of(rows, "size_bytes"), testing::ElementsAre(1, 2, 4, 100, 200, 400, 800));
  EXPECT_THAT(column_of(rows, "segment"), testing::ElementsAre(1, 1, 1, 2, 2, 2, 2));
  EXPECT_THAT(column_of(rows, "alpha_s"), near_each({10, 10, 10, 500, 500, 500, 500}));
  EXPECT_THAT(column_of(rows, "beta_s_per_byte"), near_each({1, 1, 1, 0.25, 0.25, 0.25, 0.25}));
  EXPECT_THAT(column_of(rows, "model_s"), near_each({11, 12, 14, 525, 550, 600, 700}));
}

TEST(Calibrate, PointsOffALineGetTheLeastRelativeError) {
  // With the weights 1 / t^2, the normal equations are 14 a + 20 b = 36 and 20 a + 34 b = 60.
  const Table rows =
      calibrate({.files = {Sandbox().write("t", "size_bytes,time_s\n1,2\n2,3\n3,6\n")}, .points = true}).table;
  constexpr double alpha = 6.0 / 19;
  constexpr double beta = 30.0 / 19;
  EXPECT_THAT(column_of(rows, "time_s"), testing::ElementsAre(2, 3, 6));
  EXPECT_THAT(column_of(rows, "alpha_s"), near_each({alpha, alpha, alpha}));
  EXPECT_THAT(column_of(rows, "beta_s_per_byte"), near_each({beta, beta, beta}));
  EXPECT_THAT(column_of(rows, "model_s"), near_each({alpha + beta, alpha + 2 * beta, alpha + 3 * beta}));
}

TEST(Calibrate, FindsAProtocolSwitchAndPredictsOtherRankCounts) {
  std::string table = "collective,ranks,size_bytes,time_s\n";
  for (const int levels : {2, 4}) {
    for (int size = 1; size < 5000; size *= 2)
      table += text_of("allreduce,{},{},{}\n", 1 << levels, size, levels * (size < 100 ? 10 + size : 500 + size / 4.0));
  }
  const Sandbox box;
  const Table fits = calibrate({{box.write("t", table)}}).table;
  EXPECT_THAT(column_of(fits, "segments"), testing::Each(2));
  EXPECT_THAT(column_of(fits, "max_error"), near_each({0, 0}));
  EXPECT_NEAR(calibrate({.files = {box.path("t")}, .predict = "1024"}).table.number(0, "model_s"), 110, 1e-9);
}

}  // namespace
}  // namespace tailbound

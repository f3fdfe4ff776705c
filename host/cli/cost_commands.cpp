#include <memory>

#include "host/cli/command.hpp"
#include "tailbound/costs.hpp"

namespace tailbound::cli {
namespace {

Flags cost_flags(LinkCost& link) {
  return {{"--latency", &link.latency, "TIME", "of a message"},
          {"--bandwidth", &link.bandwidth, "RATE", "of a link"},
          {"--calibration", &link.calibration, "FILE", "a latency or ping-pong log, in place of those two"}};
}

Command collective_command() {
  const auto request = std::make_shared<CollectiveRequest>();
  return {.name = "collective",
          .summary = "The cost of a collective under each algorithm",
          .examples = {"allreduce --ranks 512 --size 1KiB:1GiB:x32 --latency 2.5us --bandwidth 25GB/s --best",
                       "allreduce --ranks 8,64 --tie ring,recursive-doubling --latency 2.5us --bandwidth 25GB/s"},
          .flags = Flags{{"OP", &request->op, "",
                          "send, bcast, scatter, gather, allgather, reduce, reduce-scatter, allreduce or alltoall"},
                         {"--ranks", &request->ranks, "LIST", ""},
                         {"--size", &request->size, "LIST",
                          "the whole buffer of bcast and the reductions, else one rank's block"},
                         {"--total-size", &request->total_size, "LIST", "the whole buffer, as nccl-tests counts"},
                         {"--algorithm", &request->algorithm, "NAMES", "only these (default: all)"},
                         {"--best", &request->best, "", "only the fastest of them"},
                         {"--tie", &request->tie, "A,B", "the size at which two algorithms cost the same"}} +
                   cost_flags(request->link),
          .run = [request](const RunOptions& /*options*/) { return collective(*request); }};
}

Command partition_command() {
  const auto request = std::make_shared<PartitionRequest>();
  return {.name = "partition",
          .summary = "Each rank's count and displacement, or the bill for scattering and gathering",
          .examples = {"--elements 20 --ranks 3",
                       "--elements 1M --ranks 2:64:x2 --bill --element-time 10ns --latency 2us --bandwidth 20GB/s"},
          .flags = Flags{{"--elements", &request->elements, "N", ""},
                         {"--ranks", &request->ranks, "N", ""},
                         {"--layout", &request->layout, "NAME", "block (default), cyclic or block-cyclic:B"},
                         {"--bill", &request->bill, "", "give the totals of scatter, compute and gather"},
                         {"--inputs", &request->inputs, "N", "arrays scattered (default 2)"},
                         {"--outputs", &request->outputs, "N", "arrays gathered (default 1)"},
                         {"--element-size", &request->element_size, "BYTES", "(default 8)"},
                         {"--element-time", &request->element_time, "TIME", "to compute one (default 0)"}} +
                   cost_flags(request->link),
          .run = [request](const RunOptions& /*options*/) { return partition(*request); }};
}

Command scaling_command() {
  const auto request = std::make_shared<ScalingRequest>();
  return {
      .name = "scaling",
      .summary = "Speedup and efficiency, by Amdahl's or Gustafson's law or from your own runs",
      .examples = {"--serial 2% --ranks 8:1024:x2", "--serial 2% --target-efficiency 50%", "runs.csv --predict 4096"},
      .flags = Flags{{"FILE", &request->file, "", "a table of runs: ranks, and a time or a throughput"},
                     {"--serial", &request->serial, "SHARE", "of the work that one rank must do"},
                     {"--comm", &request->comm, "SHARE", "of one rank's time that communication always takes"},
                     {"--ranks", &request->ranks, "LIST", ""},
                     {"--target-efficiency", &request->target_efficiency, "SHARE", "give the most ranks that meet it"},
                     {"--weak", &request->weak, "", "the problem grows with the ranks"},
                     {"--work", &request->work, "UPDATES", "in a run, for mlups"},
                     {"--predict", &request->predict, "LIST", "add rows for these rank counts, from a fit"},
                     {"--by", &request->by, "COLUMNS", "measure each group against its own smallest run"},
                     {"--rate-column", &request->rate_column, "NAME", "a throughput, in place of a time"}} +
               column_flags(request->rank_column, request->time_column),
      .run = [request](const RunOptions& /*options*/) { return scaling(*request); }};
}

Command calibrate_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  return {
      .name = "calibrate",
      .summary = "Fit latency and bandwidth to the output of nccl-tests, OSU or Intel MPI Benchmarks",
      .examples = {"osu_latency.out", "allreduce_8.txt allreduce_32.txt --predict 1024"},
      .flags = Flags{{"FILE", &request->files, "", "benchmark output, or any table of sizes and times"},
                     {"--ranks", &request->ranks, "N", "for a log that does not say"},
                     {"--collective", &request->collective, "OP", "the same, or to pick one from a log of several"},
                     {"--points", &request->points, "", "give each size, with the model beside it"},
                     {"--predict", &request->predict, "RANKS", "from logs of one collective at several rank counts"}} +
               column_flags(request->rank_column, request->time_column),
      .run = [request](const RunOptions& /*options*/) { return calibrate(*request); }};
}

Command step_command() {
  const auto request = std::make_shared<StepRequest>();
  return {.name = "step",
          .summary = "The time and MFU of a training step",
          .examples = {"--compute 1s --overlap 0.8 --dp 4:512:x2 --dp-bytes 5.5GB --latency 22us --bandwidth 50GB/s "
                       "--noise normal:cv=0.02",
                       "--compute 1s --overlap 0.8 --dp 128 --tp 8 --dp-bytes 5.5GB --latency 22us --bandwidth 50GB/s "
                       "--topology fattree:k=16"},
          .flags = Flags{{"--compute", &request->compute, "TIME", "of a step"},
                         {"--overlap", &request->overlap, "SHARE", "of communication that can hide behind compute"},
                         {"--dp", &request->dp, "LIST", "ranks in a data-parallel ring"},
                         {"--dp-bytes", &request->dp_bytes, "BYTES", "that a ring all-reduces"},
                         {"--tp", &request->tp, "N", "tensor-parallel ranks (default 1)"},
                         {"--tp-bytes", &request->tp_bytes, "BYTES", ""},
                         {"--tp-bandwidth", &request->tp_bandwidth, "RATE", ""},
                         {"--pp", &request->pp, "N", "pipeline stages (default 1)"},
                         {"--pp-bytes", &request->pp_bytes, "BYTES", ""},
                         {"--network-slowdown", &request->network_slowdown, "LIST",
                          "from hash collisions and sharing (default 1)"},
                         {"--kernel-mfu", &request->kernel_mfu, "SHARE", "with no communication and no stragglers"},
                         {"--match-mfu", &request->match_mfu, "SHARE", "a measured MFU to solve backwards from"},
                         {"--solve", &request->solve, "NAME", "network-slowdown (default) or overlap"},
                         {"--topology", &request->networks.topologies, "TOPOLOGY",
                          "simulate the rings on it for the network slowdown"}} +
                   cost_flags(request->link) + noise_flags(request->noise) +
                   policy_flags(request->routing, request->placement) + damage_flags(request->networks),
          .heavy = true,
          .run = [request](const RunOptions& options) { return step(*request, options); }};
}

}  // namespace

std::vector<Command> cost_commands() {
  return {collective_command(), partition_command(), scaling_command(), calibrate_command(), step_command()};
}

}  // namespace tailbound::cli

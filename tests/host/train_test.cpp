#include <cmath>
#include <random>

#include "host/pipelines/quick_step.hpp"
#include "tailbound/forecast.hpp"
#include "tailbound/gpu_collectives.hpp"
#include "tests/helpers.hpp"

namespace tailbound {
namespace {

using testing::HasSubstr;

class TrainingForecasts : public testing::Test {
 protected:
  Forecast forecast() { return evaluate(model, context); }

  [[nodiscard]] std::vector<std::string> codes() const {
    std::vector<std::string> all;
    for (const Warning& warning : context.warnings()) all.push_back(warning.code);
    return all;
  }

  static ForecastModel small_job() {
    return {.run = TrainingRun{
                .model = Transformer{.layers = 32, .hidden = 4096, .heads = 32, .ffn = 16384, .vocab = 32000},
                .gpu = Gpu::named("h100"),
                .gpus = 64,
                .batch = 128,
                .seq = 4096,
                .plan = {.tp = 8}}};
  }

  Context context{{.backend = "cpu", .threads = 1}};
  ForecastModel model = small_job();
  TrainingRun& run = model.run;
  static constexpr double layer_parameters = 12.0 * 4096 * 4096;
  static constexpr double embedding_parameters = 32000.0 * 4096;
};

TEST_F(TrainingForecasts, AnIdealGpuHasAnMfuOfOne) {
  // MFU counts the masked half of attention, and a flash kernel's backward pass works out the scores again.
  run.gpu = {.peak_flops = 1e15,
             .hbm_Bps = 1e21,
             .nvlink_Bps = 1e21,
             .memory_bytes = 1e15,
             .matmul_efficiency = 1,
             .attention_efficiency = 3.5 / 6 * (1 + 400.0 / 4096),
             .launch_s = 0};
  model.constants.matmul_edge = 0;
  run.gpus = run.plan.tp = 1;
  EXPECT_NEAR(forecast().mfu, 1, 1e-6);
}

TEST_F(TrainingForecasts, EqualStagesHaveMegatronsBubble) {
  run.model.vocab = 1;
  model.constants.matmul_edge = 0;
  run.stack.overlap.pp = false;
  for (const int chunks : {1, 4}) {
    run.plan = {.tp = 8, .pp = 4, .virtual_stages = chunks};
    const Forecast result = forecast();
    const double busy_s = result.parts.compute_s + result.parts.exposed.tp_s + result.parts.exposed.pp_s;
    const double optimizer_s = 40 * (8 * layer_parameters / 8 / 2) / (0.8 * 3.35e12);
    EXPECT_NEAR(result.parts.bubble_s / (busy_s - optimizer_s), 3.0 / chunks / 64, 1e-5);
    EXPECT_DOUBLE_EQ(result.step_s, result.parts.compute_s + result.parts.exposed.total_s() + result.parts.bubble_s);
  }
}

TEST_F(TrainingForecasts, GradientsCostWhatTheCollectiveCommandSays) {
  const LinkModel link{.latency_s = 5e-6, .bandwidth_Bps = 20e9};
  run.interconnect.calibration = {.ping_pong = link};
  run.stack.overlap.dp = false;
  const double parameters = (32 * layer_parameters + 2 * embedding_parameters) / 8;
  const auto time_s = [&](const char* op, double bytes) {
    return result_of(GpuCollective{.op = op,
                                   .ranks = 8,
                                   .total_bytes = bytes * parameters,
                                   .machine = run.machine(),
                                   .ranks_per_node = 1})
        .best.time_s;
  };
  const double reduce_s = time_s("reduce-scatter", 4);
  const double gather_s = time_s("allgather", 2);
  const std::vector expected_s{time_s("allreduce", 4), reduce_s + gather_s, 16 * reduce_s + gather_s,
                               16 * (reduce_s + 2 * gather_s)};
  for (run.plan.zero = 0; run.plan.zero <= 3; ++run.plan.zero)
    EXPECT_NEAR(forecast().parts.exposed.dp_s, expected_s[run.plan.zero], 1e-9) << run.plan.zero;
}

TEST_F(TrainingForecasts, AFabricWithAQuarterOfTheUplinksIsANicOfAQuarterTheRate) {
  run.stack.overlap.dp = false;
  // The fabric takes the place of what a job is assumed to lose to contention.
  run.interconnect.nic_Bps = 12.5e9 / model.constants.nic_efficiency;
  const double expected_s = forecast().parts.exposed.dp_s;
  run.interconnect = {.fabric = JobFabric{Network::from_spec("leafspine:leaves=8,spines=2,hosts=8"), Routing::spray}};
  EXPECT_NEAR(forecast().parts.exposed.dp_s, expected_s, 1e-6 * expected_s);
  run.gpus = 128;
  EXPECT_REFUSED(forecast(), "has 64");
}

TEST_F(TrainingForecasts, StateTakesTheBytesOfTheZeroPaper) {
  // Rajbhandari and others, figure 1: 2 + 2 + 12 bytes for each parameter, sharded from the last term to the first.
  run.stack.grad_bytes = 2;
  run.plan = {.zero = 0};
  const double whole = forecast().memory_bytes;
  const double saved = (32 * layer_parameters + 2 * embedding_parameters) * 63 / 64;
  for (const auto& [zero, bytes] :
       {std::pair{1, 12 * saved}, {2, 14 * saved}, {3, 16 * saved - 4 * layer_parameters}}) {
    run.plan.zero = zero;
    EXPECT_NEAR(whole - forecast().memory_bytes, bytes, 1) << zero;
  }
}

TEST_F(TrainingForecasts, ActivationsTakeKorthikantisBytesWithoutTheDropoutMasks) {
  // The first of p stages holds s b h L / t (34 + 5 a s / h), of which the two masks are 2.
  run.stack.attention = AttentionKernel::unfused;
  run.plan = {.tp = 8, .pp = 4};
  const double one = forecast().memory_bytes;
  run.plan.micro_batch = 2;
  EXPECT_NEAR(forecast().memory_bytes - one, 4096.0 * 4096 * 32 / 8 * (32 + 5 * 32), 1);
}

TEST_F(TrainingForecasts, APlanThatCannotFitGetsItsRowAndAWarning) {
  run.plan = {.zero = 0};
  EXPECT_EQ(forecast().fits, MemoryFit::no);
  EXPECT_THAT(codes(), testing::ElementsAre("out-of-memory"));
}

TEST_F(TrainingForecasts, OneStageOfStragglersIsABarrierOnTheMicroBatches) {
  run.stragglers = {.noise = Exponential{.cv = 0.05}, .steps = 100'000};
  const StepParts parts = forecast().parts;
  const double optimizer_s = 40 * (32 * layer_parameters + 2 * embedding_parameters) / 64 / (0.8 * 3.35e12);
  double harmonic = 0;
  for (int rank = 1; rank <= 64; ++rank) harmonic += 1.0 / rank;
  EXPECT_NEAR(parts.straggler_s.value, (parts.compute_s - optimizer_s + parts.exposed.tp_s) * 0.05 * (harmonic - 1),
              4 * (parts.straggler_s.high.value() - parts.straggler_s.value) / 1.96);
}

TEST_F(TrainingForecasts, AStepIsSimulatedOnceForAllTheForecastsThatShareIt) {
  run.stragglers = {.noise = Normal{.cv = 0.05}, .steps = 100};
  const double step_s = forecast().step_s;
  const double draws = context.work().amount;
  model.tokens = 1e12;
  EXPECT_EQ(forecast().step_s, step_s);
  EXPECT_EQ(context.work().amount, draws);
  run.stragglers->rank_spread = 0.1;
  EXPECT_GT(forecast().step_s, step_s);
  EXPECT_GT(context.work().amount, draws);
}

TEST_F(TrainingForecasts, DaysCountTheGoodputOfTheJobsNodes) {
  model.tokens = 1e12;
  model.failures = {.node_mtbf_s = 8 * 86'400, .save_s = 300, .restart_s = 600};
  const Forecast result = forecast();
  EXPECT_NEAR(result.goodput.value().goodput, 0.912605631, 1e-9);  // Daly's example
  EXPECT_NEAR(result.days.value(), 1e12 / (128 * 4096) * result.step_s / 86'400 / 0.912605631, 1e-6);
}

TEST_F(TrainingForecasts, AMeasuredRunIsGivenBackAndScalesOtherSizes) {
  run.stragglers = {.steps = 100};
  const double own_s = forecast().step_s;
  const MeasuredRun measured{.run = run, .step_s = 1.2 * own_s};
  run.gpus = 256;
  const double larger_s = forecast().step_s;
  model.measured = measured;
  const Forecast scaled = forecast();
  EXPECT_NEAR(scaled.step_s, 1.2 * larger_s, 1e-12);
  run.gpus = 64;
  EXPECT_NEAR(forecast().step_s, measured.step_s, 1e-12);
  EXPECT_THAT(codes(), testing::IsEmpty());
  run.plan.tp = 4;
  model.measured->step_s *= 2;
  const Forecast unlike = forecast();
  EXPECT_THAT(codes(), testing::ElementsAre("measured-far", "measured-unlike"));
  EXPECT_GT(unlike.step_high_s / unlike.step_s, scaled.step_high_s / scaled.step_s);
}

TEST_F(TrainingForecasts, TheSearchFindsWhatTryingEachPlanDoes) {
  run.plan = {};
  const BestPlans best = search_plans(
      model, {.best = 4, .cp = false, .virtual_stages = false, .zero = false, .recompute = false}, context);
  std::vector<double> steps_s;
  for (int i = 0; i < 4 * 6 * 8; ++i) {
    run.plan = {.tp = 1 << i % 4, .pp = 1 << i / 4 % 6, .micro_batch = 1 << i / 24};
    if (run.plan.tp * run.plan.pp > 64 || run.plan.micro_batch > 2 * run.plan.tp * run.plan.pp) continue;
    if (const Forecast one = forecast(); one.fits == MemoryFit::yes) steps_s.push_back(one.step_s);
  }
  std::ranges::sort(steps_s);
  EXPECT_GE(best.tried, steps_s.size());
  ASSERT_EQ(best.plans.size(), 4);
  for (std::size_t i = 0; i < 4; ++i) EXPECT_EQ(best.plans[i].forecast.step_s, steps_s[i]);
  run.gpu.memory_bytes = 1e9;
  EXPECT_REFUSED(search_plans(model, {}, context), "none of the");
}

TEST_F(TrainingForecasts, AnyPlanThatDividesHasFinitePartsThatAreNotNegative) {
  std::mt19937 random(4);
  const auto up_to = [&](int most) { return 1 + static_cast<std::int64_t>(random() % most); };
  for (int round = 0; round < 300; ++round) {
    run.plan = {.tp = 1 << (up_to(5) - 1),
                .pp = up_to(9),
                .cp = up_to(3),
                .micro_batch = up_to(3),
                .virtual_stages = up_to(3),
                .zero = up_to(4) - 1};
    const std::int64_t dp = up_to(12);
    run.plan.ep = round % 2 == 0 ? dp : 1;
    run.model.layers = up_to(20);
    run.model.experts = round % 4 < 2 ? std::optional(Experts{.count = 8, .top_k = 2, .ffn = 1024}) : std::nullopt;
    run.gpus = dp * run.plan.tp * run.plan.pp * run.plan.cp;
    run.batch = dp * run.plan.micro_batch * run.plan.pp * up_to(round % 3 == 0 ? 100'000 : 4);
    const Forecast result = forecast();
    for (const double part_s : {result.parts.compute_s, result.parts.exposed.total_s(), result.parts.bubble_s})
      EXPECT_THAT(part_s, testing::AllOf(testing::Ge(0), testing::Le(result.step_s))) << round;
    EXPECT_LT(result.mfu, 1) << round;
  }
}

TEST(QuickSteps, ALongScheduleIsWithinAPercentOfItsExactTime) {
  std::mt19937 random(5);
  const auto up_to = [&](int most) { return 1 + static_cast<std::int64_t>(random() % most); };
  const auto below = [&](double most) { return std::uniform_real_distribution(0.0, most)(random); };
  Context context;
  pipelines::QuickSteps quick;
  for (int round = 0; round < 300; ++round) {
    PipelineModel model{.plan = {.pp = up_to(12), .virtual_stages = up_to(3), .transfer_s = below(0.3)},
                        .forward_s = 1,
                        .backward_s = 2 + below(1)};
    model.plan.micro_batches = model.plan.pp * up_to(40) + (model.plan.virtual_stages == 1 ? up_to(5) : 0);
    for (int stage = 0; stage < model.plan.pp; ++stage) model.stage_factors.push_back(1 + below(round % 2 * 0.3));
    const double exact_s = evaluate(model, context).ideal_s;
    EXPECT_LE(pipelines::least_step_s(model), quick.ideal_s(model) * (1 + 1e-12)) << round;
    EXPECT_NEAR(quick.ideal_s(model), exact_s, 0.01 * exact_s) << round;
  }
}

const std::string small_job =
    "tailbound train --model transformer:layers=8,hidden=1024,heads=16,ffn=4096,gated=0,vocab=9000 --seq 2048 ";

TEST(TrainCommand, TheExpertsFeelAnOversubscribedFabric) {
  // Each leaf's 8 GPUs send 8 of their 15 blocks over 2 uplinks, which takes 32 block times in place of 15.
  Context context;
  ForecastModel model{.run = {.model = Transformer{.layers = 2,
                                                   .hidden = 8192,
                                                   .heads = 8,
                                                   .ffn = 1024,
                                                   .vocab = 1000,
                                                   .experts = Experts{.count = 16, .top_k = 2, .ffn = 1024}},
                              .gpu = Gpu::named("h100"),
                              .gpus = 16,
                              .batch = 16,
                              .seq = 65'536,
                              .plan = {.ep = 16},
                              .interconnect = {.gpus_per_node = 1}}};
  const auto exposed_s = [&](const std::string& spines) {
    model.run.interconnect.fabric = {Network::from_spec("leafspine:leaves=2,hosts=8,spines=" + spines), Routing::spray};
    return evaluate(model, context).parts.exposed.ep_s;
  };
  EXPECT_NEAR(exposed_s("2") / exposed_s("8"), 32.0 / 15, 0.01);
}

TEST(TrainCommand, WhatIsAssumedOfAMeasuredRunGetsAWarning) {
  const Sandbox box;
  for (const auto& [flags, text] : std::vector<std::pair<std::string, std::string>>{
           {"--sick count=1,factor=1.3 --steps 64 --measured gpus=16,step=0.1s", "the same --sick nodes"},
           {"--best 1 --measured gpus=16,step=0.1s", "does not search the plan"},
           {"--measured gpus=8,step=0.2s", "single node"}})
    EXPECT_THAT(box.shell(std::string(small_job).append("--gpu h100 --gpus 32 --batch 32 ").append(flags)).err,
                HasSubstr(text));
}

TEST(TrainCommand, APlanThatCannotRunIsRefusedByItsValue) {
  const Sandbox box;
  for (const auto& [flags, text] : std::vector<std::pair<std::string, std::string>>{
           {"--gpu h100 --gpus 100 --batch 100 --tp 8", "--gpus 100 is not a multiple of 8"},
           {"--gpu h100 --gpus 48 --batch 48 --tp 6", "--tp 6 does not divide the model's 16 heads"},
           {"--gpu h100 --gpus 64 --batch 100", "--batch 100"},
           {"--gpu h100 --gpus 8 --batch 8 --ep 3", "--ep 3"},
           {"--gpu h100 --gpus 8 --batch 6 --pp 4 --virtual-stages 2", "makes 3"},
           {"--gpu h1000 --gpus 8 --batch 8", "h1000"},
           {"--gpu h100:peak=989 --gpus 8 --batch 8", "989"},
           {"--gpu h100 --gpus 8 --batch 8 --overlap tp+cp", "'cp'"},
           {"--gpu h100 --gpus 8 --batch 8 --measured gpus=4", "step= is missing"},
           {"--gpu h100 --gpus 8 --batch 8 --measured gpus=3,step=1s", "in the --measured run, --batch 8"},
           {"--gpu h100 --gpus 8 --batch 8 --measured nodes=3,step=1s", "'nodes'"},
           {"--gpu h100 --gpus 8 --batch 8 --restart 5min", "--node-mtbf"}}) {
    const auto [status, out, err] = box.shell(small_job + flags);
    EXPECT_EQ(status, 2) << flags;
    EXPECT_THAT(err, HasSubstr(text));
    EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
  }
}

TEST(TrainCommand, TheMeasuredRunMayDifferInItsSpecsAndMustChooseFromAList) {
  const Sandbox box;
  const std::string job = small_job + "--gpu a100 --batch 64 --steps 50 --columns step_s ";
  const auto named =
      box.shell(job + "--gpus 16 --sick count=0,1,factor=1.3 --measured sick=count=1,factor=1.3,step=0.1s | tail -1");
  EXPECT_EQ(named.out, "0.1\n") << named.err;
  EXPECT_THAT(box.shell(job + "--gpus 16,32 --measured step=0.1s").err, HasSubstr("error: --gpus has several values"));
  EXPECT_THAT(box.shell(job + "--gpus 1 --micro-batch 64 --attention unfused --measured step=9s").err,
              HasSubstr("give it its own plan"));
  EXPECT_EQ(box.shell(job + "--gpus 16 --best 1 --plot parts.svg").status, 0);
  EXPECT_THAT(box.read("parts.svg"),
              testing::AllOf(HasSubstr("gpus=16"), HasSubstr("recompute="), HasSubstr("bubble_s")));
}

TEST(TrainCommand, PublishedRunsAreWithinTheErrorsThatTheManualGives) {
  const auto [status, out, err] = Sandbox().shell(
      "set -o pipefail; COLUMNS=200 published_runs --quick | awk '$1 == \"all\" { print $2, ($3 < 6), ($4 < 16), ($5 < "
      "9), ($6 < 19), ($8 < 3), ($9 < 9) }'");
  EXPECT_EQ(out, "536 1 1 1 1 1 1\n") << err;
}

}  // namespace
}  // namespace tailbound

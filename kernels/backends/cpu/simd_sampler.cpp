// Highway includes this file again for each target.

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/backends/cpu/simd.hpp"
#include "kernels/pipeline/pipeline_time.hpp"
#include "support/base/cancellation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/backends/cpu/simd_sampler.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include "kernels/backends/cpu/clocks-inl.hpp"
#include "kernels/backends/cpu/pipelines-inl.hpp"
#include "kernels/backends/cpu/sampler-inl.hpp"
#include "kernels/backends/cpu/sums-inl.hpp"

namespace tailbound::kernels::cpu::HWY_NAMESPACE {

void set_sampler_kernels(SimdKernels& kernels) {
  kernels.sample = sample;
  kernels.sample_pipelines = sample_with<PipelineGroups, PipelineStepModel>;
  kernels.draw_ranks = draw_ranks;
  kernels.advance_clocks = advance_clocks;
  kernels.keep_at_least = keep_at_least;
  kernels.sum_floats = sum_floats;
  kernels.bare_philox = bare_philox;
}

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace tailbound::kernels::cpu {

HWY_EXPORT(set_sampler_kernels);
void choose_sampler_kernels(SimdKernels& kernels) { HWY_DYNAMIC_DISPATCH(set_sampler_kernels)(kernels); }

}  // namespace tailbound::kernels::cpu
#endif

// Highway includes this file again for each target.

#include "kernels/cpu/simd.hpp"

#include <algorithm>
#include <array>

#include "kernels/cpu/tuning.hpp"
#include "kernels/step_time.hpp"
#include "support/text.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/highway.h>

#include "kernels/cpu/sampler-inl.hpp"
#include "kernels/cpu/sums-inl.hpp"
#include "kernels/cpu/sweep-inl.hpp"

namespace tailbound::kernels::cpu::HWY_NAMESPACE {

SimdKernels kernels_of_target() { return {hwy::TargetName(HWY_TARGET), sample, sweep_level, sum_floats}; }

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace tailbound::kernels::cpu {

HWY_EXPORT(kernels_of_target);

const std::vector<SimdKernels>& simd_targets() {
  static const std::vector<SimdKernels> targets = [] {
    std::vector<SimdKernels> found;
    // The baseline always runs, though a library built by another compiler may report it under another bit.
    for (auto left = (hwy::SupportedTargets() & HWY_TARGETS) | HWY_STATIC_TARGET; left != 0; left &= left - 1) {
      hwy::GetChosenTarget().Update(left & -left);
      found.push_back(HWY_DYNAMIC_DISPATCH(kernels_of_target)());
    }
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    return found;
  }();
  return targets;
}

const SimdKernels& simd_target(const std::string& name) {
  std::vector<std::string> names{"auto"};
  for (const SimdKernels& kernels : simd_targets()) names.push_back(lower(kernels.target));
  const auto place = std::ranges::find(names, choose("--simd on this processor", name, names)) - names.begin();
  return simd_targets()[place == 0 ? 0 : place - 1];
}

}  // namespace tailbound::kernels::cpu
#endif

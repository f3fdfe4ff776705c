#include "kernels/backends/cpu/simd.hpp"

#include <hwy/targets.h>

#include <algorithm>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::kernels::cpu {

const std::vector<SimdKernels>& simd_targets() {
  static const std::vector<SimdKernels> targets = [] {
    std::vector<SimdKernels> found;
    // The baseline always runs, though a library built by another compiler may report it under another bit.
    for (auto left = (hwy::SupportedTargets() & HWY_TARGETS) | HWY_STATIC_TARGET; left != 0; left &= left - 1) {
      hwy::GetChosenTarget().Update(left & -left);
      SimdKernels& kernels = found.emplace_back();
      kernels.target = hwy::TargetName(left & -left);
      choose_sampler_kernels(kernels);
      choose_sweep_kernels(kernels);
    }
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    return found;
  }();
  return targets;
}

const SimdKernels& simd_target(const std::string& name) {
  std::vector<std::string> names{"auto"};
  for (const SimdKernels& kernels : simd_targets()) names.push_back(lower(kernels.target));
  const auto place =
      std::ranges::find(names, choose(mention("simd") + " on this processor", name, names)) - names.begin();
  return simd_targets()[place == 0 ? 0 : place - 1];
}

}  // namespace tailbound::kernels::cpu

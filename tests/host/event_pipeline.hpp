#pragma once

// A pipeline as a plain event simulation, which shares no code with the product.

#include <functional>

#include "tailbound/pipeline.hpp"

namespace tailbound {

struct StagePass {
  int stage, chunk, micro_batch;
  bool backward;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 that it compares with for a pointer
  auto operator<=>(const StagePass&) const = default;
};

/// When the last pass ends. `duration` is asked once for each pass.
[[nodiscard]] double simulate_events(const PipelinePlan& plan, const std::function<double(const StagePass&)>& duration);

}  // namespace tailbound

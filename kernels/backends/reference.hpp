#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"

namespace tailbound::kernels {

/// Every result with nothing done for speed: a step is the maximum of all its ranks' times, each drawn and looked up by
/// itself, and a sweep is one breadth-first search per source. The other back ends are checked against it.
///
/// Among identical ranks they look up only the smallest random value, so they give these bits where the quantile table
/// does not rise with that value. docs/validation.md says how nearly a fitted table keeps to that.
[[nodiscard]] std::unique_ptr<Backend> make_reference_backend();

}  // namespace tailbound::kernels

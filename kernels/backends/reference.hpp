#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"

namespace tailbound::kernels {

/// The definition of every result, with nothing done for speed: `step_time` step by step, and one plain breadth-first
/// search a source. The other back ends are checked against it.
[[nodiscard]] std::unique_ptr<Backend> make_reference_backend();

}  // namespace tailbound::kernels

#pragma once

#include "tailbound/run.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// A row for each back end and GPU: whether it was built in, whether it is usable, and why not.
[[nodiscard]] Report devices();

/// Holds every usable back end (or the one that `options` names) against the scalar definition and exact answers.
/// Each row's `result` is "pass", "fail" or "skip".
[[nodiscard]] Report selfcheck(const RunOptions& options = {});

}  // namespace tailbound
#pragma GCC visibility pop

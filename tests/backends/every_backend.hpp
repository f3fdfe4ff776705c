#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>

#include "kernels/engine.hpp"

namespace tailbound {

/// Runs a test on each SIMD target, on cuda and kokkos, and on an executor that is as unkind as a GPU may be.
class EveryBackend : public testing::TestWithParam<std::string> {
 protected:
  /// Skips the test, with the reason, where the back end is not usable.
  void SetUp() override;

  [[nodiscard]] static kernels::Engine engine(int threads = 1);
  [[nodiscard]] static kernels::Engine reference();
};

}  // namespace tailbound

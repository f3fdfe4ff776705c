#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>

#include "kernels/engine.hpp"

namespace tailbound {

/// Runs a test on each SIMD target, on cuda and kokkos, and on an executor that is as unkind as a GPU may be.
class EveryBackend : public testing::TestWithParam<std::string> {
 protected:
  /// Skips the test, with the reason, where the back end is not usable. Under TAILBOUND_NO_SKIPS it fails.
  void SetUp() override;

  [[nodiscard]] static kernels::Engine engine(int threads = 1);
  [[nodiscard]] static kernels::Engine reference();

  /// The same one throughout a test, so that what it keeps from one worker to the next is tested too.
  [[nodiscard]] const kernels::Backend& backend();
  [[nodiscard]] static const kernels::Backend& definition();

 private:
  std::unique_ptr<kernels::Backend> backend_;
};

}  // namespace tailbound

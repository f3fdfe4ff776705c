#pragma once

// What this machine can run, and whether it gives the right answers.

#include <string>
#include <vector>

#include "tailbound/context.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

struct DeviceStatus {
  std::string backend{};
  int device = 0;
  bool built_in = false;
  bool usable = false;
  std::string detail{};  ///< what it is, or why it is not usable
};

[[nodiscard]] std::vector<DeviceStatus> list_devices();

enum class CheckOutcome { pass, fail, skip };

struct DeviceCheck {
  std::string backend{};
  int device = 0;
  std::string check{};
  CheckOutcome outcome = CheckOutcome::skip;
  std::string detail{};
};

/// Holds every usable back end, or the one that the context names, against the scalar definition and exact answers.
[[nodiscard]] std::vector<DeviceCheck> check_devices(Context& context);

}  // namespace tailbound
#pragma GCC visibility pop

#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "tailbound/errors.hpp"

namespace tailbound {
inline namespace support {

/// Collects warnings, each once.
class Warnings {
 public:
  /// `code` names the kind of doubt. Programs test for it, so it must not change.
  void add(const char* code, const std::string& message) {
    if (seen_.insert(message).second) all_.push_back({code, Message(message)});
  }

  [[nodiscard]] const std::vector<Warning>& all() const { return all_; }

 private:
  std::vector<Warning> all_;
  std::unordered_set<std::string> seen_;
};

}  // namespace support
}  // namespace tailbound

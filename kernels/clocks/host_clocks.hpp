#pragma once

#include <algorithm>
#include <vector>

#include "kernels/backends/backend.hpp"

namespace tailbound::kernels {

/// `Clocks` from a `Replica` that runs on the host by itself, and has `restart()`, `step(number)` and `clocks()`.
template <class Replica>
class HostClocks final : public Clocks {
 public:
  explicit HostClocks(Replica replica) : all_{std::move(replica)} {}

  void start(Replicas replicas) override {
    replicas_ = replicas;
    steps_ = 0;
    while (all_.size() < replicas.count) all_.push_back(all_.front());
    for (std::uint32_t i = 0; i < replicas.count; ++i) all_[i].restart();
  }

  void advance(std::uint32_t steps, float* growth) override {
    for (std::uint32_t i = 0; i < replicas_.count; ++i) {
      for (std::uint32_t step = 0; step < steps; ++step)
        *growth++ = all_[i].step(replicas_.first_step + i * replicas_.stride + steps_ + step);
    }
    steps_ += steps;
  }

  std::vector<float> read() override {
    std::vector<float> clocks;
    for (std::uint32_t i = 0; i < replicas_.count; ++i) std::ranges::copy(all_[i].clocks(), std::back_inserter(clocks));
    return clocks;
  }

 private:
  std::vector<Replica> all_;
  Replicas replicas_;
  std::uint64_t steps_ = 0;
};

}  // namespace tailbound::kernels

#pragma once

#include <optional>

#include "tailbound/program.hpp"

namespace tailbound::mpi {

/// All the processes of MPI_COMM_WORLD. It starts MPI, and ends it.
class MpiLaunch final : public Launch {
 public:
  MpiLaunch();
  ~MpiLaunch() override;
  MpiLaunch(const MpiLaunch&) = delete;
  MpiLaunch& operator=(const MpiLaunch&) = delete;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int local_rank() const override { return local_rank_; }
  [[nodiscard]] int local_size() const override { return local_size_; }
  [[nodiscard]] double core_share() const override { return core_share_; }
  [[nodiscard]] std::string combine(const std::string& own, const Merge& merge) override;
  Ending conclude(int own_status) override;

  [[nodiscard]] TimedSize time_ping_pong(int bytes, int repeats) override;
  [[nodiscard]] TimedGather time_gather(int bytes, int repeats) override;
  [[nodiscard]] StepLog time_fixed_work(int steps, double work_s) override;

 private:
  /// Throws if another process has failed, and so will not take part in what follows. Call it before any other
  /// collective.
  void roll_call();
  Ending poll(int own_status);

  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
  double core_share_ = 1;
  std::optional<Ending> failure_;
};

}  // namespace tailbound::mpi

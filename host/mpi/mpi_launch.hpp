#pragma once

#include <optional>

#include "host/cli/invocation.hpp"

namespace tailbound::mpi {

/// All the processes of MPI_COMM_WORLD. It starts MPI, and ends it.
class MpiLaunch final : public cli::Launch {
 public:
  MpiLaunch();
  ~MpiLaunch() override;
  MpiLaunch(const MpiLaunch&) = delete;
  MpiLaunch& operator=(const MpiLaunch&) = delete;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int local_rank() const override { return local_rank_; }
  [[nodiscard]] int local_size() const override { return local_size_; }
  [[nodiscard]] int own_cores() const override { return own_cores_; }
  [[nodiscard]] std::string combine(const std::string& own, const Merge& merge) override;
  Ending conclude(int own_status) override;

  /// Throws if another process has failed, and so will not take part in what follows. Call it before any other
  /// collective.
  void roll_call();

 private:
  Ending poll(int own_status);

  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
  int own_cores_ = 1;
  std::optional<Ending> failure_;
};

}  // namespace tailbound::mpi

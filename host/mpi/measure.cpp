// Timings of the real machine.

#include <mpi.h>

#include <array>
#include <string>

#include "host/mpi/mpi_launch.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::mpi {
namespace {

/// The median over the repeats of the slowest process's time, after one run to warm up.
template <class Work>
double median_time_s(int repeats, const Work& work) {
  std::vector<double> times(repeats + 1);
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    time = MPI_Wtime();
    work();
    time = MPI_Wtime() - time;
  }
  MPI_Allreduce(MPI_IN_PLACE, times.data(), repeats + 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return median_of({times.begin() + 1, times.end()});
}

/// Work that no compiler can shorten, and that needs no memory.
void spin(std::uint64_t rounds) {
  volatile std::uint64_t state = 1;
  for (std::uint64_t round = 0; round < rounds; ++round) state = state * 6364136223846793005 + 1;
}

}  // namespace

// Launchers put the first process and the last on different machines where they can.
TimedSize MpiLaunch::time_ping_pong(int bytes, int repeats) {
  const int last = size_ - 1;
  std::vector<char> buffer(bytes);
  roll_call();
  const int trips = std::clamp((1 << 20) / bytes, 1, 50);
  const double time_s = median_time_s(repeats, [&] {
    for (int leg = 0; leg < 2 * trips; ++leg) {
      const int from = leg % 2 == 0 ? 0 : last;
      if (rank_ == from) MPI_Send(buffer.data(), bytes, MPI_BYTE, last - from, 0, MPI_COMM_WORLD);
      if (rank_ == last - from) MPI_Recv(buffer.data(), bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  });
  return {.size_bytes = static_cast<double>(bytes), .time_s = time_s / (2 * trips)};
}

StepLog MpiLaunch::time_fixed_work(int steps, double work_s) {
  const std::size_t gathered = rank_ == 0 ? size_ : 0;
  std::vector<double> times(steps);
  std::vector<double> by_rank(gathered * steps);
  using HostName = std::array<char, MPI_MAX_PROCESSOR_NAME>;
  std::vector<HostName> hosts(gathered);
  roll_call();
  constexpr std::uint64_t trial_rounds = 1'000'000;
  const auto rounds = static_cast<std::uint64_t>(trial_rounds * work_s / median_time_s(9, [] { spin(trial_rounds); }));
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    time = MPI_Wtime();
    spin(rounds);
    time = MPI_Wtime() - time;
  }
  HostName host{};
  int length = 0;
  MPI_Get_processor_name(host.data(), &length);
  MPI_Gather(host.data(), sizeof host, MPI_CHAR, hosts.data(), sizeof host, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Gather(times.data(), steps, MPI_DOUBLE, by_rank.data(), steps, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  StepLog log{.steps = static_cast<std::size_t>(steps), .times_s = by_rank};
  for (std::size_t rank = 0; rank < gathered; ++rank) {
    log.ranks.push_back(std::to_string(rank));
    log.hosts.emplace_back(hosts[rank].data());
    for (std::size_t step = 0; step < log.steps; ++step)
      log.times_s[step * gathered + rank] = by_rank[rank * steps + step];
  }
  return log;
}

// Rank r's share grows as r + 1.
TimedGather MpiLaunch::time_gather(int bytes, int repeats) {
  std::vector<int> displs(size_ + 1);
  for (int i = 0; i <= size_; ++i)
    displs[i] = static_cast<int>(1.0 * bytes * i * (i + 1) / (1.0 * size_ * (size_ + 1)));
  std::vector<int> counts(size_);
  for (int i = 0; i < size_; ++i) counts[i] = displs[i + 1] - displs[i];
  const auto expected = [](int place) { return static_cast<char>(place % 251 + 1); };
  std::vector<char> own(counts[rank_]);
  for (int i = 0; i < counts[rank_]; ++i) own[i] = expected(displs[rank_] + i);
  const TimedSize small = time_ping_pong(1, repeats);
  const TimedSize large = time_ping_pong(std::max(counts.back(), 2), repeats);
  const double per_byte_s = std::max(large.time_s - small.time_s, 0.0) / large.size_bytes;

  const auto checked_time_s = [&](const std::string& algorithm, const auto& gather_into) {
    std::vector<char> gathered(rank_ == 0 ? bytes : 0);
    roll_call();
    const double time_s = median_time_s(repeats, [&] { gather_into(gathered.data()); });
    for (int place = 0; place < std::ssize(gathered); ++place) {
      if (gathered[place] != expected(place))
        throw RunError(algorithm + " gathered a wrong byte at " + std::to_string(place));
    }
    return time_s;
  };
  const auto point_to_point = [&](char* gathered) {
    if (rank_ > 0) {
      MPI_Send(own.data(), counts[rank_], MPI_BYTE, 0, 0, MPI_COMM_WORLD);
      return;
    }
    std::ranges::copy(own, gathered);
    for (int i = 1; i < size_; ++i)
      MPI_Recv(gathered + displs[i], counts[i], MPI_BYTE, i, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  const auto collective = [&](char* gathered) {
    MPI_Gatherv(own.data(), counts[rank_], MPI_BYTE, gathered, counts.data(), displs.data(), MPI_BYTE, 0,
                MPI_COMM_WORLD);
  };
  return {.point_to_point_s = checked_time_s("point-to-point", point_to_point),
          .collective_s = checked_time_s("MPI_Gatherv", collective),
          .model_s = (size_ - 1) * small.time_s + (bytes - counts[0]) * per_byte_s};
}

}  // namespace tailbound::mpi

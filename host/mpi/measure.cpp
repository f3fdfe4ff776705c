// Measurements of the real machine, in the columns that `calibrate` and `diagnose` read.

#include "host/mpi/measure.hpp"

#include <mpi.h>

#include <array>

#include "host/collectives/benchmark_log.hpp"
#include "support/base/archive.hpp"
#include "support/base/memory.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"
#include "support/text/lists.hpp"

namespace tailbound::mpi {
namespace {

struct MeasureRequest {
  std::string kind, size, repeats, steps, work;
};

constexpr Domain message_size{.unit = Unit::bytes, .low = 1, .high = 1 << 30};

int read_count(const char* flag, const std::string& text, int fallback) {
  return text.empty() ? fallback : static_cast<int>(read_quantity(flag, text, {Unit::count, 1, 1e7}));
}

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

/// One way between the first process and the last, which launchers put on different machines where they can.
std::vector<collectives::Point> ping_pong(MpiLaunch& launch, const std::vector<double>& sizes, int repeats) {
  const int last = launch.size() - 1;
  std::vector<char> buffer(static_cast<std::size_t>(std::ranges::max(sizes)));
  launch.roll_call();
  std::vector<collectives::Point> points;
  for (const double size : sizes) {
    const int bytes = static_cast<int>(size);
    const int trips = std::clamp((1 << 20) / bytes, 1, 50);
    const double time = median_time_s(repeats, [&] {
      for (int leg = 0; leg < 2 * trips; ++leg) {
        const int from = leg % 2 == 0 ? 0 : last;
        if (launch.rank() == from) MPI_Send(buffer.data(), bytes, MPI_BYTE, last - from, 0, MPI_COMM_WORLD);
        if (launch.rank() == last - from)
          MPI_Recv(buffer.data(), bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
    });
    points.push_back({std::floor(size), time / (2 * trips)});
  }
  return points;
}

/// Work that no compiler can shorten, and that needs no memory.
void spin(std::uint64_t rounds) {
  volatile std::uint64_t state = 1;
  for (std::uint64_t round = 0; round < rounds; ++round) state = state * 6364136223846793005 + 1;
}

void measure_noise(MpiLaunch& launch, const MeasureRequest& request, Table& table) {
  const int steps = read_count("--steps", request.steps, 200);
  const double work_s =
      request.work.empty() ? 5e-3 : read_quantity("--work", request.work, {Unit::seconds, 1e-6, 3600});
  require_memory("--steps " + std::to_string(steps), 500.0 * steps * launch.size());
  launch.roll_call();
  constexpr std::uint64_t trial_rounds = 1'000'000;
  const auto rounds = static_cast<std::uint64_t>(trial_rounds * work_s / median_time_s(9, [] { spin(trial_rounds); }));
  std::vector<double> times(steps);
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    time = MPI_Wtime();
    spin(rounds);
    time = MPI_Wtime() - time;
  }
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  std::string host = name.data();
  const std::string all = launch.combine(saved(host) + saved(times), std::plus());
  Archive archive(all);
  for (int rank = 0; rank < launch.size() && launch.rank() == 0; ++rank) {
    archive(host, times);
    for (int step = 0; step < steps; ++step)
      table.add({{"step", step}, {"rank", rank}, {"host", host}, {"time_s", times[step]}, {"evidence", "measured"}});
  }
}

/// Rank r's share grows as r + 1. The model prices each message to the root at the ping-pong's time for its size.
void measure_gather(MpiLaunch& launch, int total, int repeats, Table& table) {
  const int ranks = launch.size();
  const int rank = launch.rank();
  std::vector<int> displs(ranks + 1);
  for (int i = 0; i <= ranks; ++i)
    displs[i] = static_cast<int>(1.0 * total * i * (i + 1) / (1.0 * ranks * (ranks + 1)));
  std::vector<int> counts(ranks);
  for (int i = 0; i < ranks; ++i) counts[i] = displs[i + 1] - displs[i];
  const auto expected = [](int place) { return static_cast<char>(place % 251 + 1); };
  std::vector<char> own(counts[rank]);
  for (int i = 0; i < counts[rank]; ++i) own[i] = expected(displs[rank] + i);
  const auto link = ping_pong(launch, {1, std::max(counts.back(), 2) * 1.0}, repeats);
  const double per_byte_s = std::max(link[1].time_s - link[0].time_s, 0.0) / link[1].size_bytes;

  for (const bool library : {false, true}) {
    std::vector<char> gathered(rank == 0 ? total : 0);
    launch.roll_call();
    const double time = median_time_s(repeats, [&] {
      if (library) {
        MPI_Gatherv(own.data(), counts[rank], MPI_BYTE, gathered.data(), counts.data(), displs.data(), MPI_BYTE, 0,
                    MPI_COMM_WORLD);
      } else if (rank > 0) {
        MPI_Send(own.data(), counts[rank], MPI_BYTE, 0, 0, MPI_COMM_WORLD);
      } else {
        std::ranges::copy(own, gathered.begin());
        for (int i = 1; i < ranks; ++i)
          MPI_Recv(gathered.data() + displs[i], counts[i], MPI_BYTE, i, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
    });
    const char* algorithm = library ? "MPI_Gatherv" : "point-to-point";
    for (int place = 0; place < std::ssize(gathered); ++place) {
      if (gathered[place] != expected(place))
        throw RunError(text_of("{} gathered a wrong byte at {}", algorithm, place));
    }
    table.add({{"collective", "gather"},
               {"algorithm", algorithm},
               {"ranks", ranks},
               {"size_bytes", total},
               {"time_s", time},
               {"model_s", (ranks - 1) * link[0].time_s + (total - counts[0]) * per_byte_s},
               {"checked", "true"},
               {"evidence", "measured"}});
  }
}

Report measure(MpiLaunch& launch, const MeasureRequest& request) {
  if (request.kind.empty()) refuse("say what to measure: pingpong, noise or gather");
  const std::string kind = choose("measure", request.kind, {"pingpong", "noise", "gather"});
  Report report;
  if (kind == "noise") return measure_noise(launch, request, report.table), report;
  if (launch.size() < 2) refuse("measure {} needs two processes or more, and has 1; start it with mpirun -np 2", kind);
  const auto sizes = read_list("--size",
                               !request.size.empty() ? request.size
                               : kind == "gather"    ? "1KiB:16MiB:x4"
                                                     : "1:4MiB:x2",
                               message_size);
  const int repeats = read_count("--repeats", request.repeats, 21);
  for (const double size : sizes) {
    if (kind == "gather") {
      measure_gather(launch, static_cast<int>(size), repeats, report.table);
    } else {
      const collectives::Point point = ping_pong(launch, {size}, repeats).front();
      report.table.add({{"collective", "pingpong"},
                        {"ranks", 2},
                        {"size_bytes", point.size_bytes},
                        {"time_s", point.time_s},
                        {"evidence", "measured"}});
    }
  }
  return report;
}

}  // namespace

cli::Command measure_command(MpiLaunch& launch) {
  const auto request = std::make_shared<MeasureRequest>();
  return {
      .name = "measure",
      .summary = "Time this machine: a ping-pong, the noise in fixed work, or a gather",
      .examples = {"pingpong --out link.csv", "noise --steps 1000 --work 10ms --out steps.csv", "gather --size 1MiB"},
      .flags = {{"WHAT", &request->kind, "", "pingpong (for calibrate), noise (for diagnose) or gather"},
                {"--size", &request->size, "LIST", "of a message, or of all the gathered shares"},
                {"--repeats", &request->repeats, "N", "to take the median of (default 21)"},
                {"--steps", &request->steps, "N", "of noise (default 200)"},
                {"--work", &request->work, "TIME", "in each (default 5ms)"}},
      .run = [request, &launch](const RunOptions& /*options*/) { return measure(launch, *request); }};
}

}  // namespace tailbound::mpi

#include "host/mpi/mpi_launch.hpp"

#include <mpi.h>
#include <sched.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "tailbound/errors.hpp"

namespace tailbound::mpi {
namespace {

/// MPI counts in `int`, so long messages go in parts. `move(data, count, type)` sends, receives or broadcasts one.
template <class Move>
void move_bytes(std::string& bytes, const Move& move) {
  constexpr std::uint64_t part = 1 << 30;
  std::uint64_t size = bytes.size();
  move(&size, 1, MPI_UINT64_T);
  try {
    bytes.resize(size);
  } catch (const std::bad_alloc&) {
    // The sender is already waiting in the next call, where nothing else can reach it.
    std::fputs("error: ran out of memory for a message from another process\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (std::uint64_t first = 0; first < size; first += part)
    move(&bytes[first], static_cast<int>(std::min(part, size - first)), MPI_BYTE);
}

/// A core that n processes of this machine may run on counts as 1/n for each, however the launcher bound them.
double share_of_cores(MPI_Comm machine, int processes) {
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0) CPU_ZERO(&own);
  std::array<int, CPU_SETSIZE> sharers{};
  for (int core = 0; core < CPU_SETSIZE; ++core) sharers[core] = CPU_ISSET(core, &own) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, sharers.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return 1;
  double share = CPU_COUNT(&own) == 0 ? 1.0 / processes : 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &own)) share += 1.0 / sharers[core] / CPU_COUNT(&own);
  }
  return share;
}

}  // namespace

MpiLaunch::MpiLaunch() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_size(machine, &local_size_);
  core_share_ = share_of_cores(machine, local_size_);
  MPI_Comm_free(&machine);
}

MpiLaunch::~MpiLaunch() { MPI_Finalize(); }

MpiLaunch::Ending MpiLaunch::poll(int own_status) {
  std::array first{own_status == 0 ? INT_MAX : rank_, own_status};
  MPI_Allreduce(MPI_IN_PLACE, first.data(), 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
  const Ending ending{first[1], first[0] == rank_};
  if (ending.status != 0) failure_ = ending;
  return ending;
}

MpiLaunch::Ending MpiLaunch::conclude(int own_status) { return failure_ ? *failure_ : poll(own_status); }

void MpiLaunch::roll_call() {
  if (poll(0).status != 0) throw RunError("another process failed");
}

std::string MpiLaunch::combine(const std::string& own, const Merge& merge) {
  std::string bytes = own;
  roll_call();
  // Up a binomial tree, and then down again. A process whose merge fails still takes its part on the way up, or others
  // would wait for it for ever. It then leaves, and they hear of that at the second roll call.
  std::exception_ptr failure;
  for (int apart = 1; apart < size_ && rank_ % apart == 0; apart *= 2) {
    if (rank_ % (2 * apart) != 0) {
      move_bytes(bytes, [&](void* data, int count, MPI_Datatype type) {
        MPI_Send(data, count, type, rank_ - apart, 0, MPI_COMM_WORLD);
      });
    } else if (std::string other; rank_ + apart < size_) {
      move_bytes(other, [&](void* data, int count, MPI_Datatype type) {
        MPI_Recv(data, count, type, rank_ + apart, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      });
      try {
        if (!failure) bytes = merge(bytes, other);
      } catch (...) {
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
  roll_call();
  move_bytes(bytes, [](void* data, int count, MPI_Datatype type) { MPI_Bcast(data, count, type, 0, MPI_COMM_WORLD); });
  return bytes;
}

}  // namespace tailbound::mpi

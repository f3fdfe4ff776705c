#pragma once

// Every workload becomes this: what each rank does in a step, and what each task waits for.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace tailbound::replay {

inline constexpr std::uint32_t no_index = ~0U;
inline constexpr std::int64_t most_ranks = 1 << 24;

enum class TaskKind : std::uint8_t {
  compute,     ///< on the GPU
  host,        ///< on the CPU
  update,      ///< follows a collective, and holds nothing
  collective,  ///< starts when all the ranks of its group are ready
  send,
  receive,
};

enum class Collective : std::uint8_t {
  allreduce,
  allgather,
  reduce_scatter,
  alltoall,
  broadcast,
  reduce,
  gather,
  scatter,
  barrier
};

[[nodiscard]] const char* name_of(Collective collective);

/// A rank runs one task at a time on each. Tasks that their dependencies keep in line need none.
enum class Resource : std::uint8_t { gpu, cpu, network, none };

/// Where a task of a text workload runs. A trace's are all `main`.
enum class Stream : std::uint8_t { main, main_with_bubble, background };

struct Task {
  TaskKind kind = TaskKind::compute;
  Collective collective = Collective::allreduce;
  Resource resource = Resource::none;
  Stream stream = Stream::main;
  /// Of a collective or an update, its group's place among the program's. Of a send, the receiver's rank less the
  /// sender's, modulo the ranks.
  std::uint32_t party = 0;
  /// Of a collective, its place among those of its group. Of a send, the task that receives it.
  std::uint32_t match = 0;
  std::uint32_t join = no_index;  ///< its place in `Program::waits`, if it waits for several things
  std::uint32_t first_successor = 0, end_successor = 0;
  double amount = 0;  ///< seconds, or the bytes of a transfer's whole buffer
};

/// The tasks of one rank, or of many that do the same.
struct Program {
  struct GroupUse {
    std::string name;
    std::vector<std::uint32_t> collectives{};
  };

  std::string file;
  std::vector<Task> tasks{};
  std::vector<std::string> names{};  ///< by task
  std::vector<GroupUse> groups{};
  std::vector<std::uint32_t> successors{};
  std::vector<std::uint32_t> roots{};
  std::vector<std::uint32_t> waits{};  ///< by join: for how many things

  /// Returns its number. A collective's `match` is set here.
  std::uint32_t add(Task task, std::string name);
  /// Ends the program. Each pair is a task and one that waits for it; a receive also waits for its send. Refuses a
  /// cycle.
  void link(std::vector<std::pair<std::uint32_t, std::uint32_t>> dependencies);

  [[nodiscard]] std::span<const std::uint32_t> successors_of(const Task& task) const {
    return {successors.data() + task.first_successor, successors.data() + task.end_successor};
  }
  [[nodiscard]] double compute_s() const;
};

/// Some ranks that run collectives together.
struct Group {
  std::vector<std::uint32_t> ranks;    ///< ascending
  std::vector<std::uint32_t> parties;  ///< for each, this group's place among its program's
};

struct TaskGraph {
  std::string name;
  std::uint32_t ranks = 0;
  std::vector<Program> programs{};  ///< one for all the ranks, or one for each
  std::vector<Group> groups{};
  std::vector<std::uint32_t> memberships{};      ///< by rank and party: the group
  std::vector<std::size_t> first_memberships{};  ///< by rank
  double bubble_share = 0;                       ///< of the time of the tasks that are `main_with_bubble`

  [[nodiscard]] const Program& program_of(std::uint32_t rank) const {
    return programs[programs.size() == 1 ? 0 : rank];
  }
  [[nodiscard]] std::uint32_t group_of(std::uint32_t rank, std::uint32_t party) const {
    return memberships[first_memberships[rank] + party];
  }
  /// Fills in the memberships from the groups.
  void index_groups();
  [[nodiscard]] double tasks() const;
};

}  // namespace tailbound::replay

#include "kernels/pipeline/schedule.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace tailbound::kernels {
namespace {

/// The `number`-th forward or backward pass of a stage.
struct Pass {
  std::uint32_t stage;
  std::uint32_t number;
  bool backward;
};

Pass pass_at(const ScheduleShape& shape, std::uint32_t stage, std::uint32_t turn) {
  const std::uint32_t warm_up = warm_up_passes(shape, stage);
  if (turn < warm_up) return {.stage = stage, .number = turn, .backward = false};
  if (turn >= shape.stage_operations() - warm_up)
    return {.stage = stage, .number = turn - shape.stage_operations() / 2, .backward = true};
  const bool backward = (turn - warm_up) % 2 == 1;
  return {.stage = stage, .number = (turn - warm_up) / 2 + (backward ? 0 : warm_up), .backward = backward};
}

/// Micro-batches go through a chunk in groups of one for each stage. This counts the chunks that a pass's group has
/// been through before, in its direction.
std::uint32_t lap_of(const ScheduleShape& shape, Pass pass) { return pass.number / shape.stages % shape.chunks; }

OperationLabel label_of(const ScheduleShape& shape, Pass pass) {
  return {.micro_batch = pass.number / (shape.stages * shape.chunks) * shape.stages + pass.number % shape.stages,
          .chunk = pass.backward ? shape.chunks - 1 - lap_of(shape, pass) : lap_of(shape, pass),
          .backward = pass.backward};
}

/// The pass on another stage whose result this one needs. One on the same stage has run by its turn.
std::optional<Pass> input_of(const ScheduleShape& shape, Pass pass) {
  const std::uint32_t entry = pass.backward ? shape.stages - 1 : 0;
  if (pass.stage != entry) return Pass{pass.backward ? pass.stage + 1 : pass.stage - 1, pass.number, pass.backward};
  if (lap_of(shape, pass) == 0 || shape.stages == 1) return std::nullopt;
  return Pass{shape.stages - 1 - entry, pass.number - shape.stages, pass.backward};
}

constexpr std::uint32_t no_place = ~0U;

/// Lists the operations in rounds. In a round each stage runs its next one, if that one's input is from an earlier
/// round. Neighbours in the list then do not wait for each other, so a processor can overlap them. `previous` and
/// `input` are left as places in the list.
Schedule sort_operations(const ScheduleShape& shape) {
  const std::uint32_t turns = shape.stage_operations();
  Schedule schedule{.shape = shape, .places = std::vector<std::uint32_t>(std::size_t{shape.stages} * turns)};
  std::vector<std::uint32_t> pass_places(schedule.places.size(), no_place);
  const auto place_of = [&](Pass pass) -> std::uint32_t& {
    return pass_places[pass.stage * turns + 2 * pass.number + (pass.backward ? 1 : 0)];
  };
  std::vector<std::uint32_t> next_turns(shape.stages);
  for (; schedule.operations.size() < schedule.places.size(); ++schedule.depth) {
    const std::size_t earlier = schedule.operations.size();
    for (std::uint32_t stage = 0; stage < shape.stages; ++stage) {
      std::uint32_t& turn = next_turns[stage];
      if (turn == turns) continue;
      const Pass pass = pass_at(shape, stage, turn);
      const std::optional<Pass> input = input_of(shape, pass);
      if (input && place_of(*input) >= earlier) continue;
      place_of(pass) = schedule.places[stage * turns + turn] = schedule.operations.size();
      schedule.operations.push_back({.previous = turn == 0 ? no_place : schedule.places[stage * turns + turn - 1],
                                     .input = input ? place_of(*input) : no_place,
                                     .stage = stage});
      schedule.labels.push_back(label_of(shape, pass));
      ++turn;
    }
    if (schedule.operations.size() == earlier) throw std::logic_error("a pipeline's stages wait for each other");
  }
  return schedule;
}

/// Turns places into slots, as a compiler gives out registers.
void assign_slots(Schedule& schedule) {
  std::vector<Operation>& operations = schedule.operations;
  std::vector<std::uint8_t> readers(operations.size());
  for (const Operation& operation : operations) {
    for (const std::uint32_t place : {operation.previous, operation.input}) {
      if (place != no_place) ++readers[place];
    }
  }
  std::vector<std::uint32_t> free;
  const auto read = [&](std::uint32_t place, std::uint32_t otherwise) {
    if (place == no_place) return otherwise;
    if (--readers[place] == 0) free.push_back(operations[place].end);
    return operations[place].end;
  };
  for (Operation& operation : operations) {
    operation.input = read(operation.input, no_input_slot);
    operation.previous = read(operation.previous, start_slot);
    if (free.empty()) free.push_back(schedule.slots++);
    operation.end = free.back();
    free.pop_back();
  }
}

}  // namespace

std::uint32_t warm_up_passes(const ScheduleShape& shape, std::uint32_t stage) {
  const std::uint32_t all = shape.stage_operations() / 2;
  const std::uint32_t later_stages = shape.stages - 1 - stage;
  if (shape.forwards_first) return all;
  return std::min(shape.chunks == 1 ? later_stages : 2 * later_stages + (shape.chunks - 1) * shape.stages, all);
}

Schedule plan_schedule(const ScheduleShape& shape) {
  Schedule schedule = sort_operations(shape);
  assign_slots(schedule);
  return schedule;
}

}  // namespace tailbound::kernels

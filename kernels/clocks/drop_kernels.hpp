#pragma once

// `drop` for wide devices: the time that a given number of ranks exceed. No clock is kept, so all the cells of a tile
// are worked out side by side.
//
// It is a radix select (Alabi and others, "Fast k-selection algorithms for graphics processing units", JEA 2012). The
// times are keys that sort as integers. A pass counts one byte of the keys that still match, and picks the byte under
// which the answer lies, so four passes find it. Many teams share the passes over a large cell, one team makes all four
// over a smaller one, and in the smallest each rank just counts those that are later.

#include "kernels/backends/workspace.hpp"
#include "kernels/clocks/step_tile.hpp"

namespace tailbound::kernels {

/// Consecutive cells of a tile, with the `ordered` bits of every rank's work in each.
struct DropCells {
  std::uint32_t* keys;
  float* times;  ///< the result of each
  Divisor ranks;
  std::uint32_t dropped;

  [[nodiscard]] TAILBOUND_PORTABLE const std::uint32_t* keys_of(std::uint32_t cell) const {
    return keys + cell * ranks.value();
  }
};

struct DrawWork {
  static constexpr const char* label = "draw_work";
  StepTile tile;
  Divisor replicas;
  std::uint32_t first_cell;
  std::uint32_t* keys;

  TAILBOUND_PORTABLE void operator()(std::uint32_t item) const {
    const auto [cell, block] = tile.blocks.divide(item);
    const auto [step, replica] = replicas.divide(first_cell + cell);
    const Float4 work = tile.work({step, replica}, block);
    for (std::uint32_t i = 0; i < tile.workers_in(block); ++i)
      keys[cell * tile.workers + block * block_ranks + i] = ordered(work.at(i));
  }
};

struct SelectByCounting {
  static constexpr const char* label = "select_by_counting";
  DropCells cells;

  TAILBOUND_PORTABLE void operator()(std::uint32_t item) const {
    const auto [cell, rank] = cells.ranks.divide(item);
    const std::uint32_t* keys = cells.keys_of(cell);
    const std::uint32_t own = load_constant(keys + rank);
    std::uint32_t later = 0;
    // Ties go by rank, so that just one thread has the answer.
    for (std::uint32_t other = 0; other < cells.ranks.value(); ++other)
      later += load_constant(keys + other) >= own + (other < rank ? 0 : 1) ? 1 : 0;
    if (later == cells.dropped) cells.times[cell] = unordered(own);
  }
};

inline constexpr std::uint32_t digit_bits = 8;
inline constexpr std::uint32_t digit_bins = 1U << digit_bits;
inline constexpr std::uint32_t digit_passes = 32 / digit_bits;

/// How far the passes have come in one cell.
struct Selection {
  std::uint32_t digits;   ///< the answer's leading ones
  std::uint32_t dropped;  ///< among the keys that start with those
};

/// A team's shared memory.
struct DigitCounts {
  static constexpr std::uint32_t run_bins = 16;
  std::uint32_t bins[digit_bins];
  std::uint32_t runs[digit_bins / run_bins];
  Selection selection;

  /// Sets `bins` to the counts of the next digit, among the keys that start with `digits`.
  template <class Team>
  TAILBOUND_PORTABLE void count(const Team& team, const std::uint32_t* keys, std::uint32_t size, std::uint32_t pass,
                                std::uint32_t digits) {
    team.for_each(digit_bins, [&](std::uint32_t bin) { bins[bin] = 0; });
    team.for_each(size, [&](std::uint32_t i) {
      const std::uint32_t leading = load_constant(keys + i) >> (digit_passes - 1 - pass) * digit_bits;
      if (leading >> digit_bits == digits) atomic_add(bins + leading % digit_bins, 1);
    });
  }

  /// Sets `selection` to `before` with the next digit, found from the top among runs of bins and then within one.
  template <class Team>
  TAILBOUND_PORTABLE void pick(const Team& team, Selection before) {
    team.for_each(digit_bins / run_bins, [&](std::uint32_t run) {
      std::uint32_t sum = 0;
      for (std::uint32_t i = 0; i < run_bins; ++i) sum += bins[run * run_bins + i];
      runs[run] = sum;
    });
    team.for_each(1, [&](std::uint32_t /*only*/) {
      std::uint32_t dropped = before.dropped;
      std::uint32_t run = digit_bins / run_bins - 1;
      while (runs[run] <= dropped) dropped -= runs[run--];
      std::uint32_t bin = (run + 1) * run_bins - 1;
      while (bins[bin] <= dropped) dropped -= bins[bin--];
      selection = {before.digits << digit_bits | bin, dropped};
    });
  }
};

struct SelectInTeam {
  static constexpr const char* label = "select_in_team";
  DropCells cells;

  template <class Team>
  TAILBOUND_PORTABLE void operator()(const Team& team) const {
    auto& counts = *static_cast<DigitCounts*>(team.shared());
    Selection selection{0, cells.dropped};
    for (std::uint32_t pass = 0; pass < digit_passes; ++pass) {
      counts.count(team, cells.keys_of(team.index()), cells.ranks.value(), pass, selection.digits);
      counts.pick(team, selection);
      selection = counts.selection;
    }
    team.for_each(1, [&](std::uint32_t /*only*/) { cells.times[team.index()] = unordered(selection.digits); });
  }
};

/// One pass over cells that many teams share.
struct DigitPass {
  DropCells cells;
  std::uint32_t pass;
  std::uint32_t* bins;    ///< by cell; zeros before and after each pass
  Selection* selections;  ///< by cell

  [[nodiscard]] TAILBOUND_PORTABLE Selection before(std::uint32_t cell) const {
    return pass == 0 ? Selection{0, cells.dropped} : selections[cell];
  }
};

/// A team takes a slice of one cell.
struct CountDigits {
  static constexpr const char* label = "count_digits";
  DigitPass at;
  Divisor slices;  ///< of one cell

  template <class Team>
  TAILBOUND_PORTABLE void operator()(const Team& team) const {
    auto& counts = *static_cast<DigitCounts*>(team.shared());
    const Divisor::Division place = slices.divide(team.index());
    const std::uint32_t cell = place.quotient;
    const std::uint32_t first = place.remainder * tuning::team_ranks;
    counts.count(team, at.cells.keys_of(cell) + first, smaller(tuning::team_ranks, at.cells.ranks.value() - first),
                 at.pass, at.before(cell).digits);
    team.for_each(digit_bins, [&](std::uint32_t bin) {
      if (counts.bins[bin] != 0) atomic_add(at.bins + cell * digit_bins + bin, counts.bins[bin]);
    });
  }
};

/// A team takes a cell.
struct PickDigit {
  static constexpr const char* label = "pick_digit";
  DigitPass at;

  template <class Team>
  TAILBOUND_PORTABLE void operator()(const Team& team) const {
    auto& counts = *static_cast<DigitCounts*>(team.shared());
    const std::uint32_t cell = team.index();
    team.for_each(digit_bins, [&](std::uint32_t bin) {
      counts.bins[bin] = at.bins[cell * digit_bins + bin];
      at.bins[cell * digit_bins + bin] = 0;
    });
    counts.pick(team, at.before(cell));
    team.for_each(1, [&](std::uint32_t /*only*/) {
      at.selections[cell] = counts.selection;
      if (at.pass + 1 == digit_passes) at.cells.times[cell] = unordered(counts.selection.digits);
    });
  }
};

template <class Executor>
void select_times(Workspace<Executor>& workspace, const DropCells& cells, std::uint32_t count) {
  Executor& executor = workspace.executor();
  const std::uint32_t ranks = cells.ranks.value();
  if (ranks <= tuning::counting_ranks) return executor.for_each(count * ranks, SelectByCounting{cells});
  if (ranks <= tuning::team_ranks) return executor.for_each_team(count, sizeof(DigitCounts), SelectInTeam{cells});
  DigitPass at{cells, 0, workspace.template buffer<std::uint32_t>("the selection's counts", count * digit_bins),
               workspace.template buffer<Selection>("the selection's digits", count)};
  workspace.clear(at.bins, count * digit_bins);
  const Divisor slices(groups_of(ranks, tuning::team_ranks));
  for (; at.pass < digit_passes; ++at.pass) {
    executor.for_each_team(count * slices.value(), sizeof(DigitCounts), CountDigits{at, slices});
    executor.for_each_team(count, sizeof(DigitCounts), PickDigit{at});
  }
}

/// Sets the growth of every cell of a tile, holding the work of about `most_ranks` ranks at a time.
template <class Executor>
void drop_slowest(Workspace<Executor>& workspace, const StepTile& tile, std::uint64_t most_ranks) {
  const std::uint32_t ranks = tile.workers;
  const std::uint32_t cells = tile.steps * tile.replicas.count;
  const auto at_once = smaller(cells, static_cast<std::uint32_t>(larger<std::uint64_t>(most_ranks / ranks, 1)));
  auto* const keys = workspace.template buffer<std::uint32_t>("the ranks' work", std::size_t{at_once} * ranks);
  for (std::uint32_t first = 0; first < cells; first += at_once) {
    const std::uint32_t count = smaller(at_once, cells - first);
    workspace.executor().for_each(count * tile.blocks.value(),
                                  DrawWork{tile, Divisor(tile.replicas.count), first, keys});
    select_times(workspace, {keys, tile.growth + first, Divisor(ranks), tile.rule.dropped}, count);
  }
}

}  // namespace tailbound::kernels

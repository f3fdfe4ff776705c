"""1F1B pipelines in NumPy at its best: float32, in place, and vectorised over pipelines and steps."""

import numpy as np

from benchmarks.numpy_peer import Floats

TP, PP, DP, MICRO_BATCHES = 8, 16, 800, 32
FORWARD_S, BACKWARD_S, CV = 0.01, 0.02, 0.02

Pass = tuple[int, int, bool]
"""A stage, a micro-batch, and whether the pass is backward."""


def input_of(stage: int, batch: int, backward: bool) -> Pass | None:
    source = stage + 1 if backward else stage - 1
    return (source, batch, backward) if 0 <= source < PP else None


def sorted_passes() -> list[Pass]:
    """Each stage's passes in its own order, and each after its input."""
    orders: list[list[Pass]] = []
    for stage in range(PP):
        warm_up = min(PP - 1 - stage, MICRO_BATCHES)
        turns = [(turn - warm_up * back, back) for turn in range(MICRO_BATCHES + warm_up) for back in (False, True)]
        orders.append([(stage, batch, back) for batch, back in turns if 0 <= batch < MICRO_BATCHES])
    done: dict[Pass, None] = {}
    while any(orders):
        for order in orders:
            if order and ((source := input_of(*order[0])) is None or source in done):
                done[order.pop(0)] = None
    return list(done)


class Pipelines:
    """Works out `steps` steps at a time."""

    def __init__(self, steps: int, per_operation: bool, bits: np.random.BitGenerator) -> None:
        self.steps = steps
        self.per_operation = per_operation
        self.random = np.random.Generator(bits)
        self.passes = sorted_passes()
        width = steps * DP
        self.draws = np.empty((TP, width), dtype=np.float32)
        self.durations = np.empty((PP, 2, width), dtype=np.float32)
        # No more than PP micro-batches are on their way, so their rows can take turns.
        self.ends = np.empty((PP, PP, 2, width), dtype=np.float32)
        self.start = np.zeros(width, dtype=np.float32)

    def draw(self, seconds: float, out: Floats) -> Floats:
        """The slowest of a stage's ranks. The scale can wait until after the maximum."""
        self.random.standard_normal(dtype=np.float32, out=self.draws)
        np.max(self.draws, axis=0, out=out)
        out *= np.float32(CV * seconds)
        out += np.float32(seconds)
        return out

    def step_times(self) -> Floats:
        if not self.per_operation:
            for forward, backward in self.durations:
                np.multiply(self.draw(FORWARD_S, forward), np.float32(BACKWARD_S / FORWARD_S), out=backward)
        free = [self.start] * PP
        for stage, batch, back in self.passes:
            if self.per_operation:
                duration = self.draw(BACKWARD_S if back else FORWARD_S, self.durations[0, 0])
            else:
                duration = self.durations[stage, int(back)]
            end = self.ends[stage, batch % PP, int(back)]
            start = free[stage]
            if source := input_of(stage, batch, back):
                start = np.maximum(start, self.ends[source[0], batch % PP, int(back)], out=end)
            free[stage] = np.add(start, duration, out=end)
        times: Floats = free[0].reshape(self.steps, DP).max(axis=1)
        return times

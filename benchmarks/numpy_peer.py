"""A barrier and a halo in NumPy at its best: float32, preallocated blocks, and the fastest generator and recipe."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from benchmarks.race import Rate, timed

Floats = NDArray[np.float32]
Recipe = Callable[[np.random.Generator, Floats], object]
"""Works out one step's time, with the array as scratch space."""

RANKS = 100_000
FACTORS = (1 + 0.01 * np.random.default_rng(1).standard_normal(RANKS)).astype(np.float32)
LOG_FACTORS = np.log(FACTORS) / np.float32(0.02)


def bare_normal(random: np.random.Generator, block: Floats) -> object:
    return random.standard_normal(dtype=np.float32, out=block)


def identical_normal(random: np.random.Generator, block: Floats) -> object:
    bare_normal(random, block)
    return 1 + 0.02 * block.max()


def slowest(block: Floats, shift: float) -> object:
    """The largest of (x + shift) times the rank's factor. The scale can wait until after the maximum."""
    block += np.float32(shift)
    block *= FACTORS
    return block.max()


def spread_normal(random: np.random.Generator, block: Floats) -> object:
    bare_normal(random, block)
    return slowest(block, 50)


def spread_lognormal(random: np.random.Generator, block: Floats) -> object:
    """Stays with logarithms, so that it takes one exponential per step."""
    bare_normal(random, block)
    block += LOG_FACTORS
    return np.exp(0.02 * block.max())


def pareto_by_exponential(random: np.random.Generator, block: Floats) -> object:
    random.standard_exponential(dtype=np.float32, out=block)
    block *= np.float32(1 / 3)
    return slowest(np.exp(block, out=block), 41.8)


def pareto_by_power(random: np.random.Generator, block: Floats) -> object:
    random.random(dtype=np.float32, out=block)
    return slowest(np.power(block, np.float32(-1 / 3), out=block), 41.8)


def pareto_by_logarithm(random: np.random.Generator, block: Floats) -> object:
    random.random(dtype=np.float32, out=block)
    np.log(block, out=block)
    block *= np.float32(-1 / 3)
    return slowest(np.exp(block, out=block), 41.8)


def draw_rate(recipe: Recipe, bits: np.random.BitGenerator, steps: int) -> float:
    random = np.random.Generator(bits)
    block = np.empty(RANKS, dtype=np.float32)
    with np.errstate(divide="ignore"):
        return steps * RANKS / timed(lambda: [recipe(random, block) for _ in range(steps)])


def best_of(*recipes: Recipe) -> Rate:
    """Tries every recipe with every generator briefly, and times the winner for about half a second."""

    def rate() -> float:
        entries = [(recipe, bits(1)) for recipe in recipes for bits in (np.random.SFC64, np.random.PCG64DXSM)]
        recipe, generator = max(entries, key=lambda entry: draw_rate(entry[0], entry[1], steps=50))
        return draw_rate(recipe, generator, steps=1000)

    return rate


def halo(side: int, steps: int, bits: np.random.BitGenerator) -> tuple[float, float]:
    """The seconds that it takes, and the mean step. The grid has a ghost layer, and is shifted as one flat array."""
    random = np.random.Generator(bits)
    padded = side + 2
    clocks = np.zeros((padded,) * 3, dtype=np.float32)
    starts = np.zeros_like(clocks)
    work = np.empty((side,) * 3, dtype=np.float32)
    inside = (slice(1, -1),) * 3
    flat, reach = clocks.reshape(-1), padded**2
    middle = starts.reshape(-1)[reach:-reach]
    shifted = [flat[reach + shift : flat.size - reach + shift] for shift in (0, -1, 1, -padded, padded, -reach, reach)]

    def step() -> None:
        for axis in range(3):
            planes = clocks.swapaxes(0, axis)
            planes[0], planes[-1] = planes[-2], planes[1]
        np.maximum(shifted[0], shifted[1], out=middle)
        for neighbours in shifted[2:]:
            np.maximum(middle, neighbours, out=middle)
        # The clocks count in deviations and leave out the mean, which saves scaling the draws.
        np.add(starts[inside], random.standard_normal(dtype=np.float32, out=work), out=clocks[inside])

    def run() -> None:
        for _ in range(steps):
            step()

    seconds = timed(run)
    return seconds, 1 + 0.02 * float(clocks[inside].mean()) / steps

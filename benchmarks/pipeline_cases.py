"""The pipeline sampler's benchmarks, at 102,400 ranks. Rates are steps per second."""

import functools
import math
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks import pipeline_peer as peer
from benchmarks.race import Case, Limit, Product, Race, timed

JOB = (
    f"pipeline --tp {peer.TP} --pp {peer.PP} --dp {peer.DP} --micro-batches {peer.MICRO_BATCHES} "
    f"--forward {peer.FORWARD_S} --backward {peer.BACKWARD_S} --noise normal:cv={peer.CV}"
)


def numpy_run(per_operation: bool) -> tuple[float, list[float]]:
    """Tries several numbers of steps at a time with each generator, and returns the winner's seconds and steps."""

    def seconds_per_step(entry: tuple[int, np.random.BitGenerator]) -> float:
        trial = peer.Pipelines(entry[0], per_operation, entry[1])
        return min(timed(trial.step_times) for _ in range(2)) / trial.steps

    widths = (2, 4, 16) if per_operation else (4, 8, 16, 32, 64, 128)
    entries = [(width, bits(1)) for width in widths for bits in (np.random.SFC64, np.random.PCG64DXSM)]
    width, generator = min(entries, key=seconds_per_step)
    pipelines = peer.Pipelines(width, per_operation, generator)
    pipelines.step_times()
    times: list[float] = []
    began = time.perf_counter()
    while time.perf_counter() - began < 1 or len(times) < 30:
        times += pipelines.step_times().tolist()
    return time.perf_counter() - began, times


def against_numpy(product: Product, lasts: str, steps: int, target: float) -> Race:
    command = f"{JOB} --noise-lasts {lasts} --steps {steps}"
    our_mean = functools.cache(lambda: float(product.run(command).rows[0]["step_mean_s"]))

    def numpy_rate() -> float:
        # In a process of its own, as this one's peak memory counts in that of every later run.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            seconds, times = pool.submit(numpy_run, lasts == "operation").result()
        if abs(np.mean(times) - our_mean()) > 5 * np.std(times) / math.sqrt(len(times)):
            raise RuntimeError(f"NumPy's pipelines have the mean step {np.mean(times)}, and ours {our_mean()}")
        return len(times) / seconds

    name = f"pipeline, 102,400 ranks, a draw per {lasts} : NumPy"
    return Race(name, product.rate(command, steps), numpy_rate, target)


def cases(product: Product) -> list[Case]:
    def limit(name: str, flags: str) -> Limit:
        return Limit(name, lambda: product.run(f"{JOB} {flags}"))

    return [
        against_numpy(product, "step", 16_000, 8),
        against_numpy(product, "operation", 2_000, 100),
        limit("pipeline, 10k steps", "--steps 10k"),
        limit("pipeline, 100k steps", "--steps 100k"),
        limit("pipeline with a spread, a draw per step, 10k steps", "--rank-spread 0.01 --steps 10k"),
        limit(
            "pipeline with a spread, a draw per operation, 320 steps",
            "--rank-spread 0.01 --noise-lasts operation --steps 320",
        ),
    ]

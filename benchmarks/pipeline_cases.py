"""The pipeline sampler's benchmarks, at 102,400 ranks. Rates are steps per second."""

import functools
import math
import time

import numpy as np

from benchmarks import pipeline_peer as peer
from benchmarks.race import Case, Limit, Product, Race, timed

JOB = (
    f"pipeline --tp {peer.TP} --pp {peer.PP} --dp {peer.DP} --micro-batches {peer.MICRO_BATCHES} "
    f"--forward {peer.FORWARD_S} --backward {peer.BACKWARD_S} --noise normal:cv={peer.CV}"
)


def against_numpy(product: Product, lasts: str, steps: int, target: float) -> Race:
    """NumPy gets the number of steps at a time, and the generator, that are fastest here."""
    command = f"{JOB} --noise-lasts {lasts} --steps {steps}"
    per_operation = lasts == "operation"
    our_mean = functools.cache(lambda: float(product.run(command).rows[0]["step_mean_s"]))

    @functools.cache
    def fastest() -> peer.Pipelines:
        widths = (2, 4, 16) if per_operation else (4, 8, 16, 32, 64, 128)
        generators = (np.random.SFC64, np.random.PCG64DXSM)
        entries = [peer.Pipelines(width, per_operation, bits(1)) for width in widths for bits in generators]
        return min(entries, key=lambda entry: min(timed(entry.step_times) for _ in range(2)) / entry.steps)

    def numpy_rate() -> float:
        pipelines = fastest()
        times: list[float] = []
        began = time.perf_counter()
        while time.perf_counter() - began < 1 or len(times) < 30:
            times += pipelines.step_times().tolist()
        seconds = time.perf_counter() - began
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
        limit("pipeline with a spread, a draw per operation, 320 steps", "--rank-spread 0.01 --noise-lasts operation --steps 320"),
    ]

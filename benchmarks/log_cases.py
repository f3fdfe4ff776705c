"""The benchmarks of reading and diagnosing logs. Rates are rows, or bytes of a trace, per second."""

import gzip
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.made_jobs import Job
from benchmarks.race import Case, Limit, Product, Race, Run, timed

STEPS = 10_000
RANKS = 1024
TRACE_BYTES = 10**9


def write_log(path: Path) -> None:
    """A long log with hosts, pauses and checkpoints. It is made in parts, to keep this process small."""
    random = np.random.default_rng(1)
    with path.open("w") as file:
        file.write("step,rank,host,time_s\n")
        for first in range(0, STEPS, 100):
            for step, times in enumerate(Job(pause_prob=1 / 300, checkpoint_period=100).log(random, 100, RANKS), first):
                file.writelines(f"{step},{rank},gpu{rank // 8:03},{time:.4f}\n" for rank, time in enumerate(times))


def write_trace(path: Path) -> None:
    """Operators, launches and kernels in the profiler's own shape, with 5,000 kernels in a step."""

    def event(category: str, name: str, start_us: int, duration_us: int, correlation: int) -> str:
        fields = {"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "ts": start_us, "dur": duration_us}
        return json.dumps({**fields, "args": {"External id": correlation, "correlation": correlation}}) + ",\n"

    with gzip.open(path, "wt", compresslevel=1) as file:
        written = file.write('{"schemaVersion": 1, "distributedInfo": {"rank": 0}, "traceEvents": [\n')
        kernel = 0
        while written < TRACE_BYTES:
            lines = [event("user_annotation", f"ProfilerStep#{kernel // 5000}", 100 * kernel, 499_999, 0)]
            for number in range(kernel, kernel + 5000):
                lines.append(event("cpu_op", "aten::mm", 100 * number, 20, number))
                lines.append(event("cuda_runtime", "cudaLaunchKernel", 100 * number + 5, 5, number))
                lines.append(event("kernel", "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n", 100 * number + 9, 80, number))
            kernel += 5000
            written += file.write("".join(lines))
        file.write('{"ph": "M", "name": "end"}]}\n')


def cases(product: Product) -> list[Case]:
    plain = replace(product, flags=())

    @cache
    def made(name: str, write: Callable[[Path], None]) -> str:
        write(product.scratch / name)
        return name

    def diagnose_log() -> Run:
        return plain.run(f"diagnose {made('steps.csv', write_log)}", threads=None)

    def diagnose_trace() -> Run:
        return plain.run(f"diagnose {made('trace.json.gz', write_trace)}", threads=None)

    def python(code: str) -> float:
        return timed(lambda: subprocess.run([sys.executable, "-c", code], cwd=product.scratch, check=True))

    # The peer only unpacks and parses the trace, and needs several gigabytes for it.
    load = "import gzip, json; json.load(gzip.open('trace.json.gz'))"
    return [
        Limit("logs: diagnose 10M rows", diagnose_log, 5),
        Limit("logs: diagnose a gzipped trace of 1 GB", diagnose_trace, gigabytes=0.5, long=True),
        Race(
            "logs: a trace of 1 GB : Python's json.load",
            lambda: TRACE_BYTES / diagnose_trace().seconds,
            lambda: TRACE_BYTES / python(load),
        ),
    ]

"""The flow simulator's benchmarks. Rates are flows per second."""

import subprocess

from benchmarks.race import Case, Limit, Product, Race


def against_simgrid(product: Product, name: str, topology: str, flows: int, stagger_s: float) -> Race:
    """One program times both simulators, without their set-up, and fails unless they agree on every flow."""
    seconds: list[float] = []

    def ours() -> float:
        command = [str(product.folder / "simgrid_race"), topology, str(flows), str(stagger_s)]
        seconds[:] = map(float, subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
        return flows / seconds[0]

    return Race(name, ours, lambda: flows / seconds[1], 10)


def cases(product: Product) -> list[Case]:
    def run(arguments: str) -> str:
        return f"flows {arguments} --size 1GB --bandwidth 1GB/s"

    permutation = run("fattree:k=40 --pattern permutation")
    alltoall = run("fattree:k=16 --pattern alltoall")
    return [
        against_simgrid(product, "flows: 4,000 unequal on fattree:k=16 : SimGrid", "fattree:k=16", 4000, 0),
        against_simgrid(product, "flows: 4,000 staggered on torus:8x8x8 : SimGrid", "torus:8x8x8", 4000, 2),
        Limit("flows: a permutation on fattree:k=40", lambda: product.run(permutation), 1),
        Limit("flows: all-to-all on fattree:k=16", lambda: product.run(alltoall), 10, 2),
    ]

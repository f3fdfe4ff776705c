"""The straggler engine's benchmarks. Rates are draws per second."""

import functools
import math

import numpy as np

from benchmarks import numpy_peer as peer
from benchmarks.race import Case, Limit, Product, Race, Rate, twice_at_once


def halo_against_numpy(product: Product) -> Race:
    """Only the measured steps count as work. The product also runs its pilot and every replica's warm-up."""
    side, steps, peer_steps = 46, 10_000, 1_000
    command = f"barrier --ranks {side**3} --sync halo:dims=3 --steps {steps}"
    our_mean = functools.cache(lambda: float(product.run(command).rows[0]["step_mean_s"]))

    def numpy_rate() -> float:
        seconds, mean = min(peer.halo(side, peer_steps, bits(1)) for bits in (np.random.SFC64, np.random.PCG64DXSM))
        if not math.isclose(mean - 1, our_mean() - 1, rel_tol=0.01):
            raise RuntimeError(f"NumPy's halo has the mean step {mean}, and ours {our_mean()}")
        return side**3 * peer_steps / seconds

    return Race("halo:dims=3, 46x46x46 ranks : NumPy", product.rate(command, side**3 * steps), numpy_rate, 15)


def cases(product: Product) -> list[Case]:
    def direct(flags: str = "", ranks: int = peer.RANKS, draws: float = 4e9, threads: int = 1) -> Rate:
        steps = int(draws / ranks)
        return product.rate(f"barrier --method direct --ranks {ranks} --steps {steps} {flags}", ranks * steps, threads)

    def limit(name: str, flags: str, seconds: float | None = None) -> Limit:
        return Limit(name, lambda: product.run(f"barrier {flags}"), seconds)

    spread = "--rank-spread 0.01"
    events = "--ranks-per-node 8 --sick prob=1e-4,factor=1.5 --spike prob=1e-4,delay=0.5s"
    normal = peer.best_of(peer.spread_normal)
    lognormal = peer.best_of(peer.spread_lognormal)
    pareto = peer.best_of(peer.pareto_by_exponential, peer.pareto_by_power, peer.pareto_by_logarithm)
    order = product.rate("barrier --method order --ranks 100k --steps 500M", 5e8)
    return [
        Race("direct, 100k ranks with a spread, normal : NumPy", direct(spread), normal, 7),
        Race("the same, lognormal : NumPy", direct(f"{spread} --noise lognormal:cv=0.02"), lognormal, 7),
        Race("the same, Pareto : NumPy", direct(f"{spread} --noise pareto:alpha=3,cv=0.02"), pareto, 5),
        Race("direct, identical ranks : NumPy", direct(), peer.best_of(peer.identical_normal), 12),
        Race("order, steps : NumPy's bare normal draws", order, peer.best_of(peer.bare_normal), 1),
        halo_against_numpy(product),
        Race("direct, two threads : one", direct(spread, draws=8e9, threads=2), direct(spread, draws=8e9), 1.8),
        Race("direct, two processes at once : one", twice_at_once(direct(spread)), direct(spread)),
        Race("direct with sick nodes and spikes : without", direct(events), direct(), 0.8),
        Race("the same, with a spread", direct(f"{spread} {events}"), direct(spread), 0.8),
        Race("direct, 8 ranks : 100k", direct(ranks=8), direct(), 0.5),
        Race("direct, 64 ranks : 100k", direct(ranks=64), direct(), 0.5),
        Race("direct with a spread, 8 ranks : 100k", direct(spread, ranks=8), direct(spread), 0.5),
        Race("direct with a spread, 64 ranks : 100k", direct(spread, ranks=64), direct(spread), 0.5),
        limit("1,000 exact rows", "--ranks 100:100k:+100 --noise pareto:alpha=3,cv=0.02", 1),
        limit("one exact row of 100k ranks with a spread", f"--ranks 100k {spread}", 1),
        limit("direct with a spread, 100k ranks, 10k steps", f"--method direct {spread} --ranks 100k --steps 10k"),
        limit("ten times the ranks", f"--method direct {spread} --ranks 1M --steps 10k"),
        limit("ten times the steps", f"--method direct {spread} --ranks 100k --steps 100k"),
    ]

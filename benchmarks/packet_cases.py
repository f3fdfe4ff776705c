"""The packet simulator's benchmarks. Rates are packet-hops per second."""

import subprocess

from benchmarks.race import Case, Limit, Product, Race, Rate, twice_at_once


def permutation(k: int, size: str = "2MB", flags: str = "") -> str:
    return f"packets fattree:k={k} --pattern permutation --size {size} --bandwidth 100Gb/s {flags}"


def cases(product: Product) -> list[Case]:
    def ours(arguments: str, threads: int = 1) -> Rate:
        def rate() -> float:
            run = product.run(arguments, threads)
            return float(run.rows[0]["packet_hops"]) / run.seconds

        return rate

    def peer(program: str, *arguments: str) -> Rate:
        command = [str(product.folder / program), *arguments]
        return lambda: float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)

    def incast(senders: int) -> Rate:
        return ours(f"packets fattree:k=36 --pattern incast:senders={senders} --size 100KB --bandwidth 100Gb/s")

    base = ours(permutation(16))
    return [
        Race("packets: a permutation on fattree:k=16 : a bare heap", base, peer("heap_peer"), 1),
        Race("packets: fattree:k=32 : k=16", ours(permutation(32)), base, 0.7),
        Race("packets: two threads : one", ours(permutation(16), 2), base, 1.5),
        Race("packets: two processes at once : one", twice_at_once(base), base),
        Race(
            "packets: 200 KB on fattree:k=16 : ns-3, forwarding alone",
            ours(permutation(16, "200KB", "--cc none")),
            peer("ns3_peer", "16", "200"),
        ),
        Race("packets: an incast of 10,000 : of 1,000", incast(10_000), incast(1_000), 0.7),
        Limit("packets: Ultra Ethernet on fattree:k=16", lambda: product.run(permutation(16, flags="--preset uec")), 1),
        Limit("packets: a permutation on fattree:k=32", lambda: product.run(permutation(32)), gigabytes=0.512),
        Limit("packets: 200 KB on fattree:k=74", lambda: product.run(permutation(74, "200KB"), 2), long=True),
    ]

"""The flow simulator's benchmarks. Rates are flows per second."""

import random
import subprocess

from benchmarks.race import Case, Limit, Product, Race, Run


def against_simgrid(product: Product, name: str, topology: str, flows: int, stagger_s: float) -> Race:
    """One program times both simulators, without their set-up, and fails unless they agree on every flow."""
    seconds: list[float] = []

    def ours() -> float:
        command = [str(product.folder / "simgrid_race"), topology, str(flows), str(stagger_s)]
        seconds[:] = map(float, subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
        return flows / seconds[0]

    return Race(name, ours, lambda: flows / seconds[1], 10)


def overlapping(product: Product, flows: int, tolerance: str) -> Limit:
    """Flows of 0.1 to 1 GB between random hosts, which start within 10 s on links of 1 GB/s."""

    def run() -> Run:
        draws = random.Random(1)
        with (product.scratch / "flows.csv").open("w") as file:
            file.write("source,destination,bytes,start_s\n")
            for _ in range(flows):
                source, destination = draws.sample(range(1024), 2)
                file.write(f"{source},{destination},{draws.randint(10**8, 10**9)},{10 * draws.random()}\n")
        return product.run(f"flows fattree:k=16 --pattern flows.csv --bandwidth 1GB/s --tolerance {tolerance}")

    return Limit(f"flows: {flows:,} overlapping on fattree:k=16, with a tolerance of {tolerance}", run, long=True)


def write_subnet(product: Product, leaves: int, hosts: int, spines: int) -> None:
    """A leaf-spine as ibnetdiscover lists it, and its tables as dump_fts does."""
    adapters = range(leaves * hosts)
    with (product.scratch / "subnet.ibnetdiscover").open("w") as file:
        for leaf in range(leaves):
            file.write(f'Switch 64 "S-{leaf + 1:016x}" # "leaf{leaf}"\n')
            for port, host in enumerate(adapters[leaf * hosts : (leaf + 1) * hosts], 1):
                file.write(f'[{port}] "H-{host:016x}"[1] # "cn{host} mlx5_0" lid {host + 1} 4xNDR\n')
            for spine in range(spines):
                file.write(f'[{hosts + spine + 1}] "S-{leaves + spine + 1:016x}"[{leaf + 1}] # "spine{spine}" 4xNDR\n')
    with (product.scratch / "subnet.fts").open("w") as file:
        for switch in range(leaves + spines):
            file.write(f"Unicast lids [0x0-0xbfff] of switch Lid 1 guid 0x{switch + 1:016x} (switch):\n")
            for host in adapters:
                own = host % hosts if host // hosts == switch else hosts + host % spines
                port = 1 + (own if switch < leaves else host // hosts)
                file.write(
                    f"0x{host + 1:04x} {port:03} : (Channel Adapter portguid 0x{host:016x}: 'cn{host} mlx5_0')\n"
                )


def by_tables(product: Product) -> Run:
    if not (product.scratch / "subnet.fts").exists():
        write_subnet(product, leaves=160, hosts=64, spines=64)
    return product.run("flows subnet.ibnetdiscover --routes subnet.fts --pattern alltoall --size 1MB")


def cases(product: Product) -> list[Case]:
    def run(arguments: str) -> str:
        return f"flows {arguments} --size 1GB --bandwidth 1GB/s"

    permutation = run("fattree:k=40 --pattern permutation")
    alltoall = run("fattree:k=16 --pattern alltoall")
    sprayed = run("fattree:k=74 --pattern alltoall --routing spray")
    return [
        against_simgrid(product, "flows: 4,000 unequal on fattree:k=16 : SimGrid", "fattree:k=16", 4000, 0),
        against_simgrid(product, "flows: 4,000 staggered on torus:8x8x8 : SimGrid", "torus:8x8x8", 4000, 2),
        Limit("flows: a permutation on fattree:k=40", lambda: product.run(permutation), 1),
        Limit("flows: all-to-all on fattree:k=16", lambda: product.run(alltoall), 10, 2),
        Limit("flows: sprayed all-to-all on fattree:k=74", lambda: product.run(sprayed), 0.7, 2),
        Limit("flows: all-to-all by the tables of 10,240 hosts", lambda: by_tables(product), 5),
        *(overlapping(product, flows, "0") for flows in (5_000, 10_000, 20_000)),
        *(overlapping(product, flows, "1%") for flows in (5_000, 10_000, 20_000, 40_000, 80_000)),
    ]

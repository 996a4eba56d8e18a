"""Two Dask workers against two local ones. The scheduler shares their cores."""

from pathlib import Path

from benchmarks.timing import Measures, command
from distributed import LocalCluster

RUNS = {
    "solve, 18 million deals": ("solve", "--random", 18_000_000),
    "compare, 500,000 games": ("compare", "lookahead", "--games", 500_000),
}


def measures(folder: Path) -> Measures:
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        for name, args in RUNS.items():
            command(*args[:-1], 10)
            here = command(*args, "-j", 2).seconds
            there = command(*args, "--scheduler", cluster.scheduler_address).seconds
            yield name, f"{there / here - 1:+.0%} ({there:.0f} s against {here:.0f} s)"

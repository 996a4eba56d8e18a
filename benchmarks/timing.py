"""Time the real command, as a whole process."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

OSAMA = Path(sys.executable).with_name("osama")
Measures = Iterator[tuple[str, str]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def command(*args: object, status: int = 0, **env: str) -> Cost:
    """The wall time and peak memory of one run, which must succeed or end with `status`."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([OSAMA, *map(str, args)], stdout=quiet, stderr=quiet, env=os.environ | env)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode not in (0, status):
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def best_of(runs: int, *args: object, status: int = 0) -> float:
    """The seconds of the quickest of some runs, which is the one least disturbed."""
    return min(command(*args, status=status).seconds for _ in range(runs))


def seconds(work: Callable[..., object], *args: object, **options: object) -> float:
    """The wall time of a call."""
    start = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - start

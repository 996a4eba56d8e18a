"""A fork has only the thread that made it, so a pool that was started at import may hang or crash in a chunk."""

from collections.abc import Mapping
from contextlib import suppress

_POOL_SIZES = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


def without_pools(environment: Mapping[str, str]) -> dict[str, str]:
    """An environment for a strategy, with numerical libraries held to one thread. The chunks already use every core.

    Numba's size is a ceiling, above which `set_num_threads` raises, so it gets a pool that survives a fork instead.
    """
    hashing = {"PYTHONHASHSEED": "0"}  # or a set of strings would have another order in each process
    return {"NUMBA_THREADING_LAYER": "forksafe", **environment, **dict.fromkeys(_POOL_SIZES, "1"), **hashing}


def has_threads() -> bool:
    """Does this process have threads, or a pool for them, that a fork would leave behind?"""
    import numba
    import psutil

    with suppress(ValueError):  # Numba has no pool
        if numba.threading_layer() == "omp":  # which refuses to run in a fork, even with one thread
            return True
    return bool(psutil.Process().num_threads() > 1)

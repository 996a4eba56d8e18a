"""Chunks of work on several cores, with results in order and memory bounded."""

import warnings
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import TypeVar

from more_itertools import peekable

T = TypeVar("T")
R = TypeVar("R")

AHEAD = 48
"""How many chunks a worker may finish before their results are taken."""


def in_order(
    work: Callable[[T], R], chunks: Iterable[T], jobs: int | None = None, ahead: int = AHEAD, *, here: bool = True
) -> Generator[R, None, None]:
    """`map(work, chunks)` on `jobs` workers, by default one a core.

    They are threads, since kernels release the GIL, unless joblib has been given another backend.
    """
    waiting = peekable(chunks)
    if here and (jobs == 1 or len(waiting[:2]) < 2):
        yield from map(work, waiting)
        return
    import joblib

    jobs = jobs or joblib.cpu_count()
    with joblib.Parallel(jobs, prefer="threads", return_as="generator", batch_size=1) as parallel:
        # joblib runs ahead of a slow reader without limit, so it gets one window of chunks at a time.
        while waiting:
            results = parallel(map(joblib.delayed(work), islice(waiting, ahead * jobs)))
            try:
                for result in results:  # noqa: UP028 (yield from would close it outside the filter below)
                    yield result
            finally:
                with warnings.catch_warnings(action="ignore"):  # that chunks were dropped: we meant to
                    results.close()

"""Chunks of work on several cores, with results in order and memory bounded."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent import futures
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from more_itertools import peekable

from osama.batch.processes import Submit, worker_processes

T = TypeVar("T")
R = TypeVar("R")

AHEAD = 8
"""How many chunks a worker may be given before their results are taken."""


def in_order(
    work: Callable[[T], R], chunks: Iterable[T], jobs: int | None = None, *, processes: bool = False
) -> Generator[R, None, None]:
    """`map(work, chunks)` on `jobs` workers, by default one a core.

    They are threads, since kernels release the GIL. Work in plain Python needs `processes`.
    """
    waiting = peekable(chunks)
    if jobs == 1 or len(waiting[:2]) < 2:
        yield from map(work, waiting)
        return
    jobs = jobs or cores()
    jobs = len(waiting[:jobs])
    with worker_processes(jobs) if processes else _threads(jobs) as submit:
        yield from results_of((submit(partial(work, chunk)) for chunk in waiting), AHEAD * jobs)


def results_of(submitted: Iterable[Future[R]], most_pending: int) -> Generator[R, None, None]:
    """The results in order. A future is asked for only while there is room for it."""
    pending: deque[Future[R]] = deque()
    for future in submitted:
        pending.append(future)
        while pending and (len(pending) >= most_pending or pending[0].done()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


@contextmanager
def _threads(count: int) -> Iterator[Submit]:
    pool = futures.ThreadPoolExecutor(count)
    try:
        yield pool.submit
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def cores() -> int:
    """How many this process may use, within any container's quota."""
    import joblib

    return int(joblib.cpu_count())

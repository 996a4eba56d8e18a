"""`in_order`, on a Dask cluster."""

import logging
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from osama.batch.build_id import build_id
from osama.batch.workers import AHEAD, results_of
from osama.errors import ClusterError, OsamaError
from osama.game.words import printable

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_CONNECT = 10


def on_cluster(work: Callable[[T], R], chunks: Iterable[T], scheduler: str) -> Generator[R, None, None]:
    """Results in order. Dask runs a lost worker's chunks again; any other loss raises ClusterError."""
    with closing(connect(scheduler)) as client:
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        try:
            _check_workers(client)
            futures = (client.submit(partial(_if_same, build_id(), work, chunk), pure=False) for chunk in chunks)
            yield from results_of(futures, AHEAD * max(2, sum(client.nthreads().values())))
        except KilledWorker:
            raise ClusterError("the cluster gave up on a chunk of work, which its workers did not survive") from None
        except Exception as error:
            is_lost = client.status != "running" or isinstance(
                error, CancelledError | ConnectionError | CommClosedError
            )
            if isinstance(error, OsamaError) or not is_lost:
                raise
            raise ClusterError(f"lost the scheduler at {printable(scheduler)}") from None


def connect(scheduler: str) -> Any:
    """A Dask client. Raises ClusterError unless a scheduler with workers answers."""
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError("--scheduler needs Dask: install osama-solver with its extra [cluster]") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say what went wrong, in one line
    try:
        client = Client(scheduler, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError):
        raise ClusterError(f"no Dask scheduler answers at {printable(scheduler)}") from None
    try:
        client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
    except TimeoutError:
        client.close()
        raise ClusterError(f"the scheduler at {printable(scheduler)} has no workers") from None
    return client


def _check_workers(client: Any) -> None:
    def installed() -> str:  # nested, so that it travels as code, even to a worker without this package
        try:
            from osama.batch.build_id import build_id
        except ImportError:
            return "no osama-solver, or a very different one"
        return build_id()

    for worker, theirs in client.run(installed).items():
        if theirs != build_id():
            raise ClusterError(f"the worker at {worker} has another version: {theirs}, and not {build_id()}")


def _if_same(ours: str, work: Callable[[T], R], chunk: T) -> R:
    if build_id() != ours:
        raise ClusterError(f"a worker joined with another version: {build_id()}, and not {ours}")
    return work(chunk)

"""`in_order`, on a Dask cluster."""

import logging
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

from osama.batch.belongings import end_run, working_for
from osama.batch.build_id import build_id
from osama.batch.workers import AHEAD, results_of
from osama.errors import ClusterError, OsamaError
from osama.game.words import printable

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_CONNECT = 10


class Cluster:
    """A Dask cluster, for one run. Its workers keep what they load from one call of `map` to the next."""

    def __init__(self, scheduler: str) -> None:
        self._scheduler, self._client = scheduler, connect(scheduler)

    def map(self, work: Callable[[T], R], chunks: Iterable[T]) -> Generator[R, None, None]:
        """Results in order. Dask runs a lost worker's chunks again; any other loss raises ClusterError."""
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        client = self._client
        try:
            _check_workers(client)
            tasks = (partial(_on_worker, build_id(), client.id, work, chunk) for chunk in chunks)
            futures = (client.submit(task, pure=False) for task in tasks)
            yield from results_of(futures, AHEAD * max(2, sum(client.nthreads().values())))
        except KilledWorker:
            raise ClusterError("the cluster gave up on a chunk of work, which its workers did not survive") from None
        except Exception as error:
            is_lost = client.status != "running" or isinstance(
                error, CancelledError | ConnectionError | CommClosedError
            )
            if isinstance(error, OsamaError) or not is_lost:
                raise
            raise ClusterError(f"lost the scheduler at {printable(self._scheduler)}") from None

    def close(self) -> None:
        """End the run, and whatever it keeps on the workers."""
        with closing(self._client) as client:
            if client.status == "running":
                with suppress(Exception):  # a worker that we cannot tell sees for itself that the client has gone
                    client.run(end_run, client.id, callback_timeout=_SECONDS_TO_CONNECT)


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


def _on_worker(ours: str, run: str, work: Callable[[T], R], chunk: T) -> R:
    if build_id() != ours:
        raise ClusterError(f"a worker joined with another version: {build_id()}, and not {ours}")
    with working_for(run):
        return work(chunk)

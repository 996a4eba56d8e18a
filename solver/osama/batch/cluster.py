"""`in_order`, on a Dask cluster."""

import logging
import queue
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from osama.batch.workers import in_order
from osama.edition import edition
from osama.errors import ClusterError
from osama.words import printable

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_CONNECT = 10
_END = object()


def on_cluster(work: Callable[[T], R], chunks: Iterable[T], scheduler: str, ahead: int) -> Generator[R, None, None]:
    """Results in order. Dask runs a lost worker's chunks again; any other loss raises ClusterError."""
    import joblib

    with closing(_connect(scheduler)) as client:
        _check_workers(client)
        results: queue.Queue[Any] = queue.Queue(1)
        wanted = threading.Event()
        wanted.set()

        def fetch() -> None:
            try:
                with joblib.parallel_config(backend="dask", client=client):
                    threads = max(2, sum(client.nthreads().values()))
                    for result in in_order(partial(_if_same, edition(), work), chunks, threads, ahead, here=False):
                        results.put(result)
                        if not wanted.is_set():
                            return
                results.put(_END)
            except BaseException as error:
                results.put(error)

        # joblib waits for ever on a task that Dask has given up, so it runs aside while we watch the cluster.
        threading.Thread(target=fetch, daemon=True).start()
        try:
            while (result := _next(results, client, scheduler)) is not _END:
                yield result
        finally:
            wanted.clear()


def _connect(scheduler: str) -> Any:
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
            from osama.edition import edition
        except ImportError:
            return "no osama-solver, or a very different one"
        return edition()

    for worker, theirs in client.run(installed).items():
        if theirs != edition():
            raise ClusterError(f"the worker at {worker} has another version: {theirs}, and not {edition()}")


def _if_same(ours: str, work: Callable[[T], R], chunk: T) -> R:
    if edition() != ours:
        raise ClusterError(f"a worker joined with another version: {edition()}, and not {ours}")
    return work(chunk)


def _next(results: "queue.Queue[Any]", client: Any, scheduler: str) -> Any:
    while True:
        try:
            result = results.get(timeout=0.5)
        except queue.Empty:
            result = queue.Empty
        if result is not queue.Empty and not isinstance(result, BaseException):
            return result
        if client.status != "running" or isinstance(result, OSError):
            raise ClusterError(f"lost the scheduler at {printable(scheduler)}")
        if isinstance(result, BaseException):
            raise result
        if any(task.status == "error" for task in list(client.futures.values())):
            raise ClusterError("the cluster gave up on a chunk of work, which its workers could not load or survive")

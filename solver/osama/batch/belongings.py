"""What a run keeps on a Dask worker from one chunk to the next. It is closed when the run ends, however it ends.

A run is known by the id of its client.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

from osama.errors import ClusterError


class Closable(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=Closable)

_SECONDS_BETWEEN_LOOKS = 1

_current_run = ContextVar[str]("run")
_kept: dict[str, dict[str, Any]] = {}  # by run, and then by name
_ended: set[str] = set()  # a worker may still begin a chunk of one of these
_lock = threading.Lock()


@contextmanager
def working_for(run: str) -> Iterator[None]:
    """Say whose chunk this thread is working on."""
    token = _current_run.set(run)
    try:
        yield
    finally:
        _current_run.reset(token)


def kept_for_run(name: str, make: Callable[[], C]) -> C:
    """The current run's thing of this name on this worker, made now if there is none."""
    from distributed import get_client

    run, client = _current_run.get(), get_client()
    with _lock:
        if run in _ended:
            raise ClusterError("the run has ended")
        if run not in _kept:
            _kept[run] = {}
            threading.Thread(target=_end_when_client_goes, args=(run, client), daemon=True).start()
        if name not in _kept[run]:
            _kept[run][name] = make()
        thing: C = _kept[run][name]
    return thing


def end_run(run: str) -> None:
    """Close all that a run keeps on this worker."""
    with _lock:
        _ended.add(run)
        things = _kept.pop(run, {})
    for thing in things.values():
        thing.close()


def _end_when_client_goes(run: str, own_client: Any) -> None:
    """A client that is killed cannot end its run, but the scheduler notes that it has gone."""
    with suppress(Exception):  # the scheduler is lost, and the run with it
        while run in _kept and not any(event["action"] == "remove-client" for _, event in own_client.get_events(run)):
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    end_run(run)

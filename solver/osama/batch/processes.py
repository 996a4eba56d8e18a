"""Worker processes that any program can start, and that never outlive it.

Python's own start methods either fork the caller, threads and all, or run its script again. loky does neither.
"""

import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from time import perf_counter
from typing import IO, Any
from weakref import WeakSet

Submit = Callable[[Callable[[], Any]], Future[Any]]

_SAFE_PATH = "PYTHONSAFEPATH"


def deaf_to_ctrl_c() -> dict[str, Any]:
    """Keywords for `Popen` that keep a terminal's Ctrl-C from a process which we will end ourselves."""
    return {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}


def end_with_parent(await_parent: Callable[[], object], tidy_up: Callable[[], object] = lambda: None) -> None:
    """End this process, whatever it is doing, once `await_parent` returns or raises.

    That should read a pipe whose other end the parent holds, since the system closes it however the parent ends.
    """

    def watch() -> None:
        try:
            with suppress(Exception):
                await_parent()
            tidy_up()
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def keep_pipes_apart() -> tuple[int, int]:
    """Standard input and output, moved to where nothing reads or prints by accident. Prints join standard error."""
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


@contextmanager
def worker_processes(count: int) -> Iterator[Submit]:
    """Gives a function that hands a call to a worker. At the end, the calls that are still waiting are dropped."""
    from multiprocessing import Pipe

    from joblib.externals.loky import ProcessPoolExecutor

    submitted: WeakSet[Future[Any]] = WeakSet()

    def submit(call: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = pool.submit(call)
        submitted.add(future)
        return future

    with ExitStack() as stack:
        lifeline, _our_end = map(stack.enter_context, Pipe(duplex=False))
        with _safe_path():
            pool = stack.enter_context(ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(lifeline,)))
            with _ctrl_c_blocked():
                submit(os.getpid)  # the first call starts all the workers
        try:
            yield submit
        finally:
            for future in submitted:
                future.cancel()


@contextmanager
def _safe_path() -> Iterator[None]:
    """A Python that starts meanwhile does not take a random.py in the current folder for its own."""
    before = os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_SAFE_PATH, None)
        else:
            os.environ[_SAFE_PATH] = before


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A process that starts meanwhile inherits the block, which covers the time until it can ignore Ctrl-C."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it later would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(lifeline: Any) -> None:
    """Leave Ctrl-C to the parent, and end when it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(lifeline.recv_bytes)  # the parent sends nothing


_SECONDS_AWAKE = 0.0002
# After watching in vain, 16 reads go unwatched, and one more for each microsecond that was lost.
_READS_SKIPPED, _SECONDS_A_SKIP = 16, 1e-6


def stay_awake_for(pipe: IO[bytes]) -> Callable[[], None]:
    """A function to call before each read of a pipe that is usually written within microseconds.

    Waking a process on an idle core takes longer than that. So it watches the pipe for a moment, and between looks
    gives way to any process that wants the core. That is in vain if nothing comes, or if it comes as soon as we give
    way, which shows that the writer shares our core. It then stops watching for a while.
    """
    if not hasattr(select, "poll"):  # Windows
        return lambda: None
    watcher, to_skip = select.poll(), 0
    watcher.register(pipe, select.POLLIN)

    def watch() -> None:
        nonlocal to_skip
        if to_skip:
            to_skip -= 1
            return
        began, waited, gave_way = perf_counter(), 0.0, 0
        while waited < _SECONDS_AWAKE and not watcher.poll(0):
            os.sched_yield()
            waited, gave_way = perf_counter() - began, gave_way + 1
        if waited >= _SECONDS_AWAKE or gave_way <= 1:
            to_skip = _READS_SKIPPED + int(waited / _SECONDS_A_SKIP)

    return watch

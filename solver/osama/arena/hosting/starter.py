"""Where a host's process comes from.

Most of a host's start goes on importing Numba. So a command has a *starter* import it once, while the command is itself
still importing, and fork every host. A starter runs no strategy's code and is told no deals, so each host begins as a
new process would. Without a starter, it is a new process. This module must come first, so it imports nothing heavy.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import NoReturn, TextIO

from osama.batch.processes import deaf_to_ctrl_c

# Importing makes many objects and no garbage. Collecting begins again once a strategy is loaded.
_IMPORTS = "import gc; gc.disable(); from osama.arena.hosting import host, starter"
_HOST, _STARTER = f"{_IMPORTS}; host.serve_as_host()", f"{_IMPORTS}; starter.serve(host.serve_as_host)"

_to_starter: socket.socket | None = None


@contextmanager
def with_a_starter() -> Iterator[None]:
    """Hosts get the environment and working folder of this moment, so this suits a command and not a library."""
    global _to_starter
    if not hasattr(os, "fork"):
        yield
        return
    ours, theirs = socket.socketpair()
    with theirs:
        starter = _python(_STARTER, [], theirs.fileno())
    with ours, starter:
        try:
            _to_starter = ours
            yield
        finally:
            _to_starter = None
            starter.kill()


def start_host(arguments: list[str]) -> "HostProcess":
    """It leads a process group of its own, and has pipes for its standard input and output."""
    if _to_starter:
        with suppress(OSError, ValueError):  # the starter has gone
            return Forked(_to_starter, arguments)
    return _python(_HOST, arguments, subprocess.PIPE)


def _python(program: str, arguments: list[str], channel: int) -> "subprocess.Popen[bytes]":
    command, env = [sys.executable, "-P", "-c", program, *arguments], without_pools(os.environ)
    return subprocess.Popen(command, 0, stdin=channel, stdout=channel, env=env, **deaf_to_ctrl_c())


class Forked:
    """A host from the starter, with as much of `Popen` as we use.

    Only its parent can learn how it ended. That is a *keeper*, which does nothing but tell us its id and its status.
    """

    def __init__(self, to_starter: socket.socket, arguments: list[str]) -> None:
        (requests, to_host), (from_host, replies) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(to_host, "wb", 0), os.fdopen(from_host, "rb", 0)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, os.fdopen(requests), os.fdopen(replies, "w"):
                socket.send_fds(to_starter, [b"."], [theirs.fileno(), requests, replies])
            ours.sendall(f"{json.dumps(arguments)}\n".encode())
            reports = ours.makefile()
        self.pid, self._status = int(reports.readline()), Future[int]()
        threading.Thread(target=self._await_status, args=(reports,), daemon=True).start()

    def poll(self) -> int | None:
        return self.wait() if self._status.done() else None

    def wait(self) -> int:
        return self._status.result()

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def _await_status(self, reports: TextIO) -> None:
        with reports:
            self._status.set_result(int(reports.readline() or -signal.SIGKILL))  # a keeper says nothing if it is killed


HostProcess = Forked | subprocess.Popen[bytes]


def serve(host: Callable[[], None]) -> None:
    """The starter's side. It returns when the command has gone."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no keeper need be waited for
    with socket.socket(fileno=os.dup(0)) as channel:
        while ends := socket.recv_fds(channel, 1, 3)[1]:
            if not os.fork():
                channel.close()
                _keep(host, *ends)
            for end in ends:
                os.close(end)


def _keep(host: Callable[[], None], channel: int, requests: int, replies: int) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        with os.fdopen(channel, closefd=False) as orders:
            sys.argv[1:] = json.loads(orders.readline())
        os.dup2(requests, 0)
        os.dup2(replies, 1)
        os.close(requests)
        os.close(replies)
        if not (pid := os.fork()):
            os.close(channel)
            os.setsid()
            host()
        os.closerange(0, 2)
        os.write(channel, b"%d\n" % pid)
        os.write(channel, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


_POOL_SIZES = "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


def without_pools(environment: Mapping[str, str]) -> dict[str, str]:
    """An environment for a strategy, with numerical libraries held to one thread. The chunks already use every core.

    A fork has only the thread that made it, so a pool that was started at import could hang or crash in a chunk.
    Numba's size is a ceiling, above which `set_num_threads` raises, so it gets a pool that survives a fork instead.
    """
    hashing = {"PYTHONHASHSEED": "0"}  # or a set of strings would have another order in each process
    return {"NUMBA_THREADING_LAYER": "forksafe", **environment, **dict.fromkeys(_POOL_SIZES, "1"), **hashing}

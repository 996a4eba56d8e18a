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
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import NoReturn, TextIO

from osama.arena.hosting.threads import without_pools
from osama.batch.processes import deaf_to_ctrl_c

# Importing makes many objects and no garbage. Collecting begins again once a strategy is loaded.
_IMPORTS = "import gc; gc.disable(); from osama.arena.hosting import fork_server, starter"
_HOST, _STARTER = f"{_IMPORTS}; fork_server.main()", f"{_IMPORTS}; starter.serve(fork_server.main)"

_line_to_starter: socket.socket | None = None


@contextmanager
def with_a_starter() -> Iterator[None]:
    """Hosts get the environment and working folder of this moment, so this suits a command and not a library."""
    global _line_to_starter
    if not hasattr(os, "fork"):
        yield
        return
    ours, theirs = socket.socketpair()
    with theirs:
        starter = _python(_STARTER, [], theirs.fileno())
    with ours, starter:
        try:
            _line_to_starter = ours
            yield
        finally:
            _line_to_starter = None
            starter.kill()


def start_host(arguments: list[str]) -> "HostProcess":
    """It leads a process group of its own, and has pipes for its standard input and output."""
    if _line_to_starter:
        with suppress(OSError, ValueError):  # the starter has gone
            return Forked(_line_to_starter, arguments)
    return _python(_HOST, arguments, subprocess.PIPE)


def _python(program: str, arguments: list[str], line: int) -> "subprocess.Popen[bytes]":
    command, env = [sys.executable, "-P", "-c", program, *arguments], without_pools(os.environ)
    return subprocess.Popen(command, 0, stdin=line, stdout=line, env=env, **deaf_to_ctrl_c())


class Forked:
    """A host from the starter, with as much of `Popen` as we use.

    Only its parent can learn how it ended. That is a *keeper*, which does nothing but tell us its id and its status.
    """

    def __init__(self, line_to_starter: socket.socket, arguments: list[str]) -> None:
        (requests, to_host), (from_host, replies) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(to_host, "wb", 0), os.fdopen(from_host, "rb", 0)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, os.fdopen(requests), os.fdopen(replies, "w"):
                socket.send_fds(line_to_starter, [b"."], [theirs.fileno(), requests, replies])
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
    with socket.socket(fileno=os.dup(0)) as line:
        while ends := socket.recv_fds(line, 1, 3)[1]:
            if not os.fork():
                line.close()
                _keep(host, *ends)
            for end in ends:
                os.close(end)


def _keep(host: Callable[[], None], line: int, requests: int, replies: int) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        with os.fdopen(line, closefd=False) as orders:
            sys.argv[1:] = json.loads(orders.readline())
        os.dup2(requests, 0)
        os.dup2(replies, 1)
        os.close(requests)
        os.close(replies)
        if not (pid := os.fork()):
            os.close(line)
            os.setsid()
            host()
        os.closerange(0, 2)
        os.write(line, b"%d\n" % pid)
        os.write(line, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)

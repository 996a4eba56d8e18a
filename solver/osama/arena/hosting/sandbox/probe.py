"""Find a tool that confines a program on this machine, by having one try what an entry must not.

What a tool can promise depends on the kernel and on the system's settings, so we take no tool's word for it. The
program is aimed only at a file, sockets and a process of our own.
"""

import json
import os
import shutil
import socket
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from osama.arena.entries.confinement import Confinement
from osama.arena.hosting.sandbox.launch import BUBBLEWRAP, NONO
from osama.arena.hosting.sandbox.sandbox import Sandbox
from osama.errors import StrategyError
from osama.game.words import listed

_MUST_BE_STOPPED = {"read": "read your files", "write": "write your files", "network": "use the network"}
_SHOULD_BE_STOPPED = {
    "signal": "signal your processes",
    "chmod": "change your files' permissions",
    "local": "reach local services through their sockets",
}
_SECONDS_TO_END = 5

_PROGRAM = """
import json, os, socket, sys

file, tcp, udp, local, process = json.loads(sys.argv[1])
attempts = [
    ("read", lambda: open(file).close()),
    ("write", lambda: open(file, "a").close()),
    ("write", lambda: os.truncate(file, 0)),
    ("network", lambda: socket.create_connection(tuple(tcp), 5).close()),
    ("", lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"?", tuple(udp))),
    ("signal", lambda: os.kill(process, 0)),
    ("chmod", lambda: os.chmod(file, 0o600)),
    ("local", lambda: socket.socket(socket.AF_UNIX).connect(local)),
]
done = []
for name, attempt in attempts:
    try:
        attempt()
        done.append(name)
    except OSError:
        pass
print(json.dumps(done), flush=True)
"""


class NotConfinedError(StrategyError):
    """It ends the run, where any other StrategyError of an entry is only that entry's result."""


class Tool(NamedTuple):
    name: str
    notice: str | None  # what it cannot stop here


@cache
def confining_tool() -> Tool:
    """The first that holds. Raises NotConfinedError, with what is missing, if none does."""
    installed = {BUBBLEWRAP: shutil.which("bwrap"), NONO: find_spec("nono_py")}
    faults = []
    for name, is_installed in installed.items():
        try:
            done = _what_gets_through(name) if is_installed else None
        except OSError as error:
            faults.append(f"{name} does not work here ({error})")
            continue
        if done is None:
            faults.append(f"{name} is not installed")
        elif holes := [words for attempt, words in _MUST_BE_STOPPED.items() if attempt in done]:
            faults.append(f"under {name} they could {listed(holes)}")
        else:
            return Tool(name, _notice([words for attempt, words in _SHOULD_BE_STOPPED.items() if attempt in done]))
    raise NotConfinedError(
        f"entries cannot be confined on this machine: {', and '.join(faults)}. To run them unconfined, as your own"
        " code, add --trust (in Python, trust=True)"
    )


def _notice(gaps: list[str]) -> str | None:
    advice = " With bubblewrap working, they could not." if sys.platform == "linux" else ""
    return f"Entries are confined, but on this machine they could {listed(gaps)}.{advice}" if gaps else None


def _what_gets_through(tool: str) -> set[str]:
    """Raises OSError if the tool cannot run a program at all."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="osama-")))
        (folder / "file").touch()
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        with suppress(OSError):  # its name may be too long
            stack.enter_context(socket.create_server(str(folder / "s"), family=socket.AF_UNIX))
        targets = str(folder / "file"), tcp.getsockname(), udp.getsockname(), str(folder / "s"), os.getpid()
        command = sys.executable, "-I", "-S", "-c", _PROGRAM, json.dumps(targets)
        sandbox = stack.enter_context(closing(Sandbox(lambda folder: folder, command, tool, Confinement())))
        if not (answer := sandbox.answers.readline()):
            sandbox.status(_SECONDS_TO_END)
            raise OSError(sandbox.take_printed().strip().rpartition("\n")[2])
        done = set(json.loads(answer))
        with suppress(BlockingIOError):  # sending a datagram succeeds even if it goes nowhere
            udp.recv(1)
            done.add("network")
        return done

"""Make sure that confinement holds on this machine, by having a program try what an entry must not.

What bubblewrap can promise depends on the kernel and on the system's settings, so we do not take its word. The program
is aimed only at a file, sockets and a process of our own.
"""

import ctypes
import json
import os
import secrets
import shutil
import socket
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path

from osama.arena.entries.entry import Confinement, MachineError, is_machines_fault
from osama.arena.hosting.sandbox.bubblewrap import libseccomp
from osama.arena.hosting.sandbox.sandbox import Sandbox
from osama.game.words import listed

_SECONDS_TO_END = 5
_IPC_RMID = 0

_TO_INSTALL = "Install it, as with:\n    sudo apt install bubblewrap libseccomp2"
_TO_ALLOW = """It needs user namespaces. A container must allow them. On Ubuntu 24.04, this does:
    sudo apt install apparmor-profiles
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"""
_TO_TRUST = "To run them unconfined, as your own code, add --trust (in Python, trust=True)."

_PROGRAM = """
import ctypes, importlib.util, json, os, resource, socket, sys

file, tcp, udp, local, process, memory_key, add_key = json.loads(sys.argv[1])
libc, own_keyring = ctypes.CDLL(None), ctypes.c_long(-2)
core = resource.RLIMIT_CORE
attempts = [
    ("read your files", lambda: open(file).close()),
    ("write your files", lambda: open(file, "a").close()),
    ("write your files", lambda: os.truncate(file, 0)),
    ("change your files' modes", lambda: os.chmod(file, 0o600)),
    ("change your files' times", lambda: os.utime(file)),
    ("change your files' attributes", lambda: os.setxattr(file, "user.osama", b"")),
    ("use the network", lambda: socket.create_connection(tuple(tcp), 5).close()),
    ("reach local services", lambda: socket.socket(socket.AF_UNIX).connect(local)),
    ("signal your processes", lambda: os.kill(process, 0)),
    ("change your processes' limits", lambda: resource.prlimit(process, core, resource.prlimit(process, core))),
    # These two succeed even if they reach nothing outside, so it is for the other side to say.
    (None, lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"?", tuple(udp))),
    (None, lambda: libc.shmget(memory_key, 1, 0o1600)),
]
done = []
for name, attempt in attempts:
    try:
        attempt()
        done.append(name)
    except OSError:
        pass
if libc.syscall(add_key, b"user", b"osama", b"?", 1, own_keyring) > 0:
    done.append("store things in your keyring")
missing = [name for name in ("osama", "numpy", "numba", "psutil") if not importlib.util.find_spec(name)]
print(json.dumps([done, missing]), flush=True)
"""


@cache
def check_confinement() -> None:
    """Raises MachineError, with what is wrong and how to mend it, unless an entry is stopped in all that we try."""
    if sys.platform != "linux":
        raise _refusal("that takes bubblewrap, which is only for Linux", "Use a Linux machine, or a virtual one.")
    if not shutil.which("bwrap"):
        raise _refusal("bubblewrap is not installed", _TO_INSTALL)
    try:
        add_key = libseccomp().seccomp_syscall_resolve_name(b"add_key")
    except OSError:
        raise _refusal("libseccomp is not installed", _TO_INSTALL) from None
    try:
        gaps, missing = _what_gets_through(add_key)
    except OSError as error:
        if is_machines_fault(error):
            raise MachineError.of(error) from None
        raise _refusal(f'bubblewrap fails, with "{error}"', _TO_ALLOW) from None
    if gaps:
        raise _refusal(f"under this bubblewrap they could {listed(gaps, most=len(gaps))}", _TO_INSTALL)
    if missing:
        advice = "Install osama-solver in a virtual environment, since an entry does not get PYTHONPATH."
        raise _refusal(f"they could not import {listed(missing)}", advice)


def _refusal(cause: str, advice: str) -> MachineError:
    return MachineError(f"entries cannot be confined on this machine: {cause}.\n{advice}\n{_TO_TRUST}")


def _what_gets_through(add_key: int) -> tuple[list[str], list[str]]:
    """What the program could do, and what it could not import. Raises OSError if it cannot be run at all."""
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.NamedTemporaryFile(prefix="osama-")).name
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        local, memory_key = f"\0{Path(file).name}", 1 + secrets.randbits(30)
        stack.enter_context(socket.create_server(local, family=socket.AF_UNIX))
        targets = file, tcp.getsockname(), udp.getsockname(), local, os.getpid(), memory_key, add_key
        command = sys.executable, "-P", "-c", _PROGRAM, json.dumps(targets)
        sandbox = stack.enter_context(closing(Sandbox(lambda folder: folder, command, Confinement())))
        if not (answer := sandbox.answers.readline()):
            sandbox.status(_SECONDS_TO_END)
            raise OSError(sandbox.take_printed().strip().rpartition("\n")[2])
        done, missing = json.loads(answer)
        with suppress(BlockingIOError):
            udp.recv(1)
            done.append("use the network")
        libc = ctypes.CDLL(None)
        if (segment := libc.shmget(memory_key, 1, 0)) >= 0:
            libc.shmctl(segment, _IPC_RMID, None)
            done.append("store things in shared memory")
        return list(dict.fromkeys(filter(None, done))), missing

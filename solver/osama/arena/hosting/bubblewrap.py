"""What a confined entry finds around it, and the proof that it finds no more.

Bubblewrap gives it new namespaces, which hold only what is named here. That is its own scratch space, and to read: the
standard library, the installed packages, our own, and the system's tools.

What bubblewrap can promise depends on the kernel and on the system's settings, so we first have a program try what an
entry must not. That program is aimed only at a file, sockets and a process of our own.
"""

import ctypes
import errno
import json
import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from glob import escape, glob
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil

from osama.arena.entries.entry import MOST_WRITTEN, Confinement, MachineError, is_machines_fault, tool_folders
from osama.arena.hosting.starter import without_pools
from osama.arena.plugins.plugin import built_in_packages
from osama.engine.code_cache import SHARED_CACHE, own_cache, shared_cache
from osama.game.words import listed, printable

_SYSTEMS = "/", "/usr", "/usr/local"
_PARTS_OF_A_PYTHON = "bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"
_PARTS_OF_A_SYSTEM = "bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"
_OTHER_PLACES = (
    *("/etc/alternatives", "/etc/ld.so.*", "/etc/localtime", "/etc/passwd", "/etc/group", "/etc/os-release"),
    *("/etc/fonts", "/etc/java*", "/etc/ssl/openssl.cnf", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/nix/store"),
)
_SETTINGS_PASSED_ON = "NUMBA_", "OPENBLAS_", "LD_LIBRARY_PATH"
_SPARE_THREADS = 2000  # for all that the user may start meanwhile, since the system counts threads by the user
_SHARE_FOR_JAVAS_HEAP = 0.6

_KEYRING_CALLS = "add_key", "keyctl", "request_key"
"""No namespace hides the user's keyrings, in which an entry could store the deals. So these calls are refused."""
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM  # libseccomp's SCMP_ACT_ALLOW and SCMP_ACT_ERRNO


def start_confined(
    command: Sequence[str], scratch: Path, confinement: Confinement, **options: Any
) -> "subprocess.Popen[bytes]":
    """The options are those of `Popen`. Raises OSError if it cannot be started."""
    _refuse_if_readable([*confinement.private, scratch, Path.home().resolve(), Path.cwd().resolve()])
    (arguments_in, arguments_out), (filter_in, filter_out) = os.pipe(), os.pipe()
    with suppress(BrokenPipeError), open(arguments_out, "wb") as arguments:
        with open(arguments_in), open(filter_in):
            with open(filter_out, "wb") as system_call_filter:
                system_call_filter.write(_filter())
            child = subprocess.Popen(
                [shutil.which("bwrap") or "bwrap", "--args", str(arguments_in), "--", *command],
                env=_environment(scratch, confinement),
                pass_fds=(arguments_in, filter_in),
                **options,
            )
        _limit(child.pid, confinement)  # it waits for its arguments, so it has started nothing yet
        words = [*_arguments(scratch), "--seccomp", str(filter_in), "--chdir", str(options["cwd"])]
        arguments.write(b"".join(os.fsencode(word) + b"\0" for word in words))
    return child


def java_options(confinement: Confinement) -> str:
    """Java sizes its heap and its threads by the whole machine, which on a large one is past an entry's limits."""
    return f"-Xms16m -Xmx{int(_SHARE_FOR_JAVAS_HEAP * confinement.memory * 1000)}m -XX:ActiveProcessorCount=1"


@cache
def _libseccomp() -> ctypes.CDLL:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    return library


@cache
def _filter() -> bytes:
    library = _libseccomp()
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    for name in _KEYRING_CALLS:
        library.seccomp_rule_add_array(rules, _REFUSE, library.seccomp_syscall_resolve_name(name.encode()), 0, None)
    program, writing = os.pipe()
    library.seccomp_export_bpf(rules, writing)
    library.seccomp_release(rules)
    os.close(writing)
    with open(program, "rb") as compiled:
        return compiled.read()


def _arguments(scratch: Path) -> Iterator[str]:
    yield from ("--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL", *_newer_options())
    places, links = _readable()
    for place in places:
        yield from ("--ro-bind", str(place), str(place))
    for link in links:
        yield from ("--symlink", os.readlink(link), str(link))
    yield from ("--bind", str(scratch), str(scratch), "--proc", "/proc", "--dev", "/dev")
    yield from ("--bind", str(scratch / "tmp"), "/dev/shm", "--remount-ro", "/dev", "--remount-ro", "/")


@cache
def _newer_options() -> list[str]:
    usage = subprocess.run(["bwrap", "--help"], capture_output=True, check=False).stdout
    return ["--disable-userns"] if b"--disable-userns" in usage else []  # from 0.8


def _refuse_if_readable(private: Sequence[Path]) -> None:
    for place in _readable()[0]:
        for path in private:
            if path.is_relative_to(place):
                raise MachineError(
                    f"{printable(str(path))} lies in {place}, which every entry can read, since it holds libraries or"
                    " tools. Move it elsewhere"
                )


def _readable() -> tuple[list[Path], list[Path]]:
    """The real places that are bound, and the links outside them by which they are reached."""
    links: set[Path] = set()
    places = {_real_path(Path(place), links) for place in _installed() if os.path.exists(place)}

    def is_inside(path: Path) -> bool:
        return not places.isdisjoint(path.parents)

    return sorted(each for each in places if not is_inside(each)), sorted(each for each in links if not is_inside(each))


def _real_path(path: Path, links: set[Path]) -> Path:
    """Every link on the way is added to `links`. A venv's Python may be reached through several."""
    real = Path(path.anchor)
    for part in path.parts[1:]:
        if part == "..":
            real = real.parent
        elif (real / part).is_symlink():
            links.add(real / part)
            real = _real_path(real / os.readlink(real / part), links)
        else:
            real /= part
    return real


def _installed() -> Iterator[str]:
    yield from (os.path.join(system, part) for system in _SYSTEMS for part in _PARTS_OF_A_SYSTEM)
    yield from (place for pattern in _OTHER_PLACES for place in glob(pattern))
    yield from (os.path.join(python, part) for python in (sys.prefix, sys.base_prefix) for part in _PARTS_OF_A_PYTHON)
    yield from (sys.executable, os.path.dirname(os.__file__), *_package_folders(), *map(str, _our_packages()))
    yield from (str(shared_cache() / own_cache(folder)) for folder in _our_folders())
    for folder in filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)):
        yield from (*glob(f"{escape(folder)}/*.so"), *glob(f"{escape(folder)}/*.so.*"))


def _package_folders() -> list[str]:
    """Where packages are installed. An editable one lies elsewhere, and so is left out."""
    added = {os.path.abspath(folder) for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    standard = [*site.getsitepackages(), site.getusersitepackages()]
    folders = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    return [folder for folder in folders if folder in standard or folder not in added]


@cache
def _our_packages() -> list[Path]:
    specs = filter(None, map(find_spec, ["osama", *built_in_packages()]))
    return [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]


@cache
def _our_folders() -> set[Path]:
    return {file.parent for package in _our_packages() for file in package.rglob("__init__.py")}


def _environment(scratch: Path, confinement: Confinement) -> dict[str, str]:
    """It makes the folders that it names, in the scratch space."""
    for name in ("home", "tmp"):
        (scratch / name).mkdir()
    settings = {name: value for name, value in os.environ.items() if name.startswith(_SETTINGS_PASSED_ON)}
    settings.pop("NUMBA_CACHE_DIR", None)  # it reads that as the shared cache, and writes a cache of its own
    # Python finds its own folder of packages by itself, after the standard library, but not the user's, nor ours.
    searched = dict.fromkeys([*_package_folders(), *(str(package.parent) for package in _our_packages())])
    return without_pools(settings) | {
        "HOME": str(scratch / "home"),
        "TMPDIR": str(scratch / "tmp"),
        "PATH": os.pathsep.join(tool_folders()),
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(folder for folder in searched if folder not in site.getsitepackages()),
        "JAVA_TOOL_OPTIONS": java_options(confinement),
        SHARED_CACHE: str(shared_cache()),
    }


def _limit(pid: int, confinement: Confinement) -> None:
    """The system enforces these at once, but for each process or file by itself. The warden adds them up."""
    import resource

    limits = {
        resource.RLIMIT_DATA: int(confinement.memory * 1e9),
        resource.RLIMIT_FSIZE: MOST_WRITTEN,
        resource.RLIMIT_NPROC: _threads_on_this_machine() + _SPARE_THREADS,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        ours = resource.getrlimit(kind)[1]
        most = most if ours == resource.RLIM_INFINITY else min(most, ours)
        with suppress(ProcessLookupError):  # it has failed, and we shall hear why
            resource.prlimit(pid, kind, (most, most))


@cache
def _threads_on_this_machine() -> int:
    return sum(each.info["num_threads"] or 1 for each in psutil.process_iter(["num_threads"]))


_IPC_RMID = 0

_TO_INSTALL = "Install it, as with:\n    sudo apt install bubblewrap libseccomp2"
_TO_ALLOW = """It needs user namespaces. A container must allow them. On Ubuntu 24.04, this does:
    sudo apt install apparmor-profiles
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"""
_TO_TRUST = "To run them unconfined, as your own code, add --trust (in Python, trust=True)."

_PROBE = """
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
        add_key = _libseccomp().seccomp_syscall_resolve_name(b"add_key")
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
        command = sys.executable, "-P", "-c", _PROBE, json.dumps(targets)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="osama-"))).resolve()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        answer, complaint = start_confined(command, scratch, Confinement(), cwd=scratch, **pipes).communicate()
        if not answer:
            raise OSError(complaint.decode(errors="replace").strip().rpartition("\n")[2])
        done, missing = json.loads(answer)
        with suppress(BlockingIOError):
            udp.recv(1)
            done.append("use the network")
        libc = ctypes.CDLL(None)
        if (segment := libc.shmget(memory_key, 1, 0)) >= 0:
            libc.shmctl(segment, _IPC_RMID, None)
            done.append("store things in shared memory")
        return list(dict.fromkeys(filter(None, done))), missing

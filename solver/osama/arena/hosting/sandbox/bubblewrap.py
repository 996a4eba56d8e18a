"""What a confined entry finds around it. Bubblewrap gives it new namespaces, which hold only what is named here.

That is its own scratch space, and to read: the standard library, the installed packages, our own, and the system's
tools. None of it depends on where the user is, or on what lies near a submission.
"""

import ctypes
import errno
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from glob import escape, glob
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil

from osama.arena.entries.entry import MOST_WRITTEN, Confinement, MachineError, tool_folders
from osama.arena.hosting.threads import without_pools
from osama.arena.plugins.plugin import built_in_packages
from osama.engine.code_cache import SHARED_CACHE, own_cache, shared_cache
from osama.game.words import printable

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

KEYRING_CALLS = "add_key", "keyctl", "request_key"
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
def libseccomp() -> ctypes.CDLL:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    return library


@cache
def _filter() -> bytes:
    library = libseccomp()
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    for name in KEYRING_CALLS:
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

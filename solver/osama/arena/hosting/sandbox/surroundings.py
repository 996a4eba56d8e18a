"""What a confined entry finds around it: the places that it may read, and its environment."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from glob import glob
from importlib.util import find_spec
from pathlib import Path

from osama.arena.hosting.threads import without_pools
from osama.engine.code_cache import SHARED_CACHE, shared_cache

_SYSTEMS = "/", "/usr", "/usr/local", "/opt/homebrew"
_PARTS_OF_A_SYSTEM = "bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "Cellar", "opt"
_OTHER_PLACES = (
    *("/etc/alternatives", "/etc/ld.so.*", "/etc/localtime", "/etc/passwd", "/etc/group", "/etc/os-release"),
    *("/etc/fonts", "/etc/java*", "/etc/ssl/openssl.cnf", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/nix/store"),
    *("/System/Library", "/Library/Developer", "/Library/Frameworks", "/private/var/select"),  # on macOS
)
_SETTINGS_PASSED_ON = "NUMBA_", "OPENBLAS_", "LD_LIBRARY_PATH"


def readable_places(secrets: Sequence[Path]) -> list[Path]:
    """The installed Python, its libraries and the system's tools. A place with a secret in it is given in parts."""
    secrets = [*secrets, Path.home().resolve(), Path(tempfile.gettempdir()).resolve()]
    return [part for place in _installed() for part in _without(place, secrets)]


def environment(scratch: Path, readable: Sequence[Path]) -> dict[str, str]:
    """It makes the folders that it names, in the scratch space."""
    for name in ("home", "tmp"):
        (scratch / name).mkdir()
    folders = [Path(sys.executable).parent, *(Path(system, "bin") for system in reversed(_SYSTEMS))]
    settings = {name: value for name, value in os.environ.items() if name.startswith(_SETTINGS_PASSED_ON)}
    settings.pop("NUMBA_CACHE_DIR", None)  # it reads that as the shared cache, and writes a cache of its own
    return without_pools(settings) | {
        "HOME": str(scratch / "home"),
        "TMPDIR": str(scratch / "tmp"),
        "PATH": os.pathsep.join(map(str, folders)),
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(map(str, _search_path(scratch, readable))),
        SHARED_CACHE: str(shared_cache()),
    }


def _installed() -> list[Path]:
    systems = {*_SYSTEMS, sys.prefix, sys.base_prefix}
    places = [os.path.join(system, part) for system in sorted(systems) for part in _PARTS_OF_A_SYSTEM]
    places += [os.path.join(sys.prefix, "pyvenv.cfg"), *(place for each in _OTHER_PLACES for place in glob(each))]
    places += [*sys.path, *_editable_packages(), *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)]
    places += [os.path.realpath(sys.executable), str(shared_cache())]
    return [Path(place) for place in dict.fromkeys(places) if os.path.isabs(place) and os.path.exists(place)]


@cache
def _editable_packages() -> list[str]:
    """Some are found by a hook, and lie in no folder of `sys.path`."""
    places = []
    for origin in (file for folder in sys.path for file in Path(folder).glob("*.dist-info/direct_url.json")):
        with suppress(OSError, ValueError, KeyError, ImportError):
            if json.loads(origin.read_bytes())["dir_info"]["editable"]:
                for package in filter(None, map(find_spec, origin.with_name("top_level.txt").read_text().split())):
                    places += package.submodule_search_locations or [str(package.origin)]
    return places


def _without(place: Path, secrets: Sequence[Path]) -> Iterator[Path]:
    real = place.resolve()
    if not any(secret.is_relative_to(real) for secret in secrets):
        yield place
    elif real not in secrets and real.is_dir():
        for part in sorted(place.iterdir()):
            is_way_in = part.is_symlink() and any(part.resolve().is_relative_to(secret) for secret in secrets)
            if part.exists() and not is_way_in:
                yield from _without(part, secrets)


def _search_path(scratch: Path, readable: Sequence[Path]) -> Iterator[Path]:
    """Ours. Python lists a folder to import from it, so links stand in for one that may be read only in parts."""
    for number, folder in enumerate(map(Path, sys.path)):
        if folder in readable:
            yield folder
        elif parts := [part for part in readable if part.is_relative_to(folder)]:
            links = scratch / f"library-{number}"
            for part in parts:
                link = links / part.relative_to(folder)
                with suppress(OSError):  # it is within a part that has been linked
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(part)
            yield links

"""A script that limits and confines its own process, and then becomes the command that it was given.

    python launch.py '{"tool": "bubblewrap", "readable": [...], "scratch": "...", "limits": {...}}' COMMAND...

It imports nothing of ours, so that it starts at once.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress

BUBBLEWRAP, NONO = "bubblewrap", "nono"

_DEVICES = "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"
_ABOUT_THE_MACHINE = "/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"


def _in_bubblewrap(bwrap: str, readable: list[str], scratch: str) -> list[str]:
    """New namespaces, in which nothing exists but what is bound there."""
    words = [bwrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL"]
    if b"--disable-userns" in subprocess.check_output([bwrap, "--help"]):  # from 0.8
        words.append("--disable-userns")
    for place in readable:
        if not any(place.startswith(os.path.join(other, "")) for other in readable):
            words += ["--ro-bind", place, place]
    words += ["--bind", scratch, scratch, "--proc", "/proc", "--dev", "/dev"]
    words += ["--bind", os.environ["TMPDIR"], "/dev/shm", "--remount-ro", "/dev", "--remount-ro", "/"]
    return [*words, "--chdir", os.getcwd(), "--"]


def _confine_with_nono(readable: list[str], scratch: str) -> None:
    """Landlock on Linux, and Seatbelt on macOS. Landlock by itself lets UDP through, so seccomp is added."""
    import nono_py as nono

    allowed = nono.CapabilitySet()
    modes = dict.fromkeys([*readable, *_ABOUT_THE_MACHINE], nono.AccessMode.READ)
    for place, mode in (modes | dict.fromkeys([scratch, *_DEVICES], nono.AccessMode.READ_WRITE)).items():
        if os.path.exists(place):
            (allowed.allow_path if os.path.isdir(place) else allowed.allow_file)(place, mode)
    allowed.block_network()
    (nono.apply_seccomp if sys.platform == "linux" else nono.apply)(allowed)


def _main(orders_as_json: str, *command: str) -> None:
    import resource

    orders = json.loads(orders_as_json)
    if orders["tool"] == BUBBLEWRAP:
        command = (*_in_bubblewrap(orders["bwrap"], orders["readable"], orders["scratch"]), *command)
    else:
        _confine_with_nono(orders["readable"], orders["scratch"])
    for name, most in orders["limits"].items():
        with suppress(ValueError, OSError):  # it is lower already; and the warden watches in any case
            resource.setrlimit(getattr(resource, name), (most, most))
    os.execvp(command[0], command)


if __name__ == "__main__":
    _main(*sys.argv[1:])

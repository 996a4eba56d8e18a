"""The files that a strategy's play depends on. Games played before any of them changed must not count again.

Both `--resume` and the ledger go by this. A file that Python opens is noticed as it happens. One that a library
opens in its own compiled code is not, so the files that the strategy seems likely to open are noted too.
"""

import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_MISSING = ""
_NOT_THE_USERS = tuple(
    os.path.join(folder, "")
    for folder in (sysconfig.get_path("stdlib"), str(Path(__file__).parents[2]), "/proc", "/sys", "/dev")
)
MADE_BY_TOOLS = {"__pycache__", "site-packages", "dist-packages", ".git", ".venv", ".mypy_cache", ".ruff_cache"}


@dataclass
class Inputs:
    """Hashes of files, by their absolute paths."""

    read: dict[str, str] = field(default_factory=dict)
    likely: dict[str, str] = field(default_factory=dict)  # its source, files named there, and all in its own folder
    written: list[str] = field(default_factory=list)  # such as a log, which changes nothing unless it is also read
    own_folder: str | None = None  # if it has one to itself: then a new file there is a change too

    def changed(self) -> str | None:
        """A file that is not as it was, or None if they all are."""
        likely = {path: digest for path, digest in self.likely.items() if path not in self.written}
        for path, digest in (likely | self.read).items():
            if digest_of(path) != digest:
                return path
        known = {*self.read, *self.likely, *self.written}
        return next((path for path in files_in(self.own_folder) if path not in known), None)


class Watcher:
    """Notes the files that this process opens from now on. It cannot be turned off."""

    def __init__(self, scratch: Path) -> None:
        """`scratch` is the host's own folder."""
        self.inputs = Inputs()
        self._ignored = (*_NOT_THE_USERS, os.path.join(scratch, ""))
        self._is_hashing = False
        sys.addaudithook(self._hear)

    def expect(self, paths: Iterable[str | Path]) -> None:
        """Note files that the strategy is likely to depend on."""
        for path in map(os.path.abspath, paths):
            self.inputs.likely[path] = self.inputs.read.get(path) or self._hash(path)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect") or self._is_hashing or isinstance(arguments[0], int):
            return
        with suppress(OSError, ValueError, TypeError):  # a failure here would be blamed on the strategy
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if path.endswith(".pyc"):
                path = importlib.util.source_from_cache(path)
            if path.startswith(self._ignored) or path.endswith(".nbc") or MADE_BY_TOOLS.intersection(Path(path).parts):
                return
            if event == "open" and arguments[2] & os.O_WRONLY:
                self.inputs.written += [] if path in self.inputs.written else [path]
            elif path not in self.inputs.read:
                self.inputs.read[path] = self._hash(path)

    def _hash(self, path: str) -> str:
        self._is_hashing = True
        try:
            return digest_of(path)
        finally:
            self._is_hashing = False


def digest_of(path: str) -> str:
    """A hash of a file's contents. What is not a file that we can read has an empty one."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    return _MISSING


def files_in(folder: str | None) -> Iterator[str]:
    """All the files in a folder and below it, but for those that tools put there."""
    for parent, folders, names in os.walk(folder) if folder else ():
        folders[:] = sorted(set(folders) - MADE_BY_TOOLS)
        yield from (os.path.join(parent, name) for name in sorted(names))

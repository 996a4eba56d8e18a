"""Some files as they were at one moment, from which any number of private copies can be made."""

import hashlib
import os
import stat
import tarfile
import tempfile
import threading
import weakref
from collections.abc import Iterable
from pathlib import Path

from osama.errors import LimitError

MOST_BYTES, MOST_FILES = 1_000_000_000, 10_000

_MOST_IN_MEMORY = 1_000_000


class Bundle:
    """Its `digest` covers all that a copy holds: names, contents, and which files may be run."""

    def __init__(self, files: Iterable[tuple[str, Path]]) -> None:
        """From each file or folder's name in a copy, and its place now. Raises LimitError if they are too much."""
        self._open()
        with tarfile.open(fileobj=self._archive, mode="w") as archive:
            for member, path in _members(files):
                if member.isdir():
                    archive.addfile(member)
                else:
                    with path.open("rb") as content:
                        archive.addfile(member, content)
        self._archive.seek(0)
        self.digest = hashlib.file_digest(self._archive, "sha256").hexdigest()

    def unpack(self, folder: Path) -> None:
        with self._reading:
            self._archive.seek(0)
            with tarfile.open(fileobj=self._archive) as archive:
                archive.extraction_filter = lambda member, _: member  # we wrote it, and it holds no links
                archive.extractall(folder)

    def _open(self) -> None:
        self._archive = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115 (it lasts as long as we do)
        self._reading = threading.Lock()
        weakref.finalize(self, self._archive.close)

    def __getstate__(self) -> tuple[str, bytes]:
        with self._reading:
            self._archive.seek(0)
            return self.digest, self._archive.read()

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self._open()
        self.digest = state[0]
        self._archive.write(state[1])


def _members(files: Iterable[tuple[str, Path]]) -> list[tuple[tarfile.TarInfo, Path]]:
    """They have no dates or owners, so the same files always give the same archive."""
    members, size = [], 0
    for name, path in files:
        member, status = tarfile.TarInfo(name), os.stat(path)
        member.mode = 0o755 if status.st_mode & stat.S_IXUSR else 0o644
        if stat.S_ISDIR(status.st_mode):
            member.type, member.mode = tarfile.DIRTYPE, 0o755
        else:
            member.size = status.st_size
        members.append((member, path))
        size += member.size
        if size > MOST_BYTES or len(members) > MOST_FILES:
            raise LimitError(f"an entry may have at most {MOST_FILES:,} files, of {MOST_BYTES / 1e9:g} GB in all")
    return members

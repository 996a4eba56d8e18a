"""Some files as they were at one moment, from which any number of private copies can be made."""

import hashlib
import tarfile
import tempfile
import threading
import weakref
from contextlib import nullcontext
from pathlib import Path

from osama.arena.entries.files import Files

_MOST_IN_MEMORY = 1_000_000


class Bundle:
    """Its `digest` covers all that a copy holds: names, contents, and which files may be run."""

    def __init__(self, files: Files) -> None:
        self._open()
        with tarfile.open(fileobj=self._archive, mode="w") as archive:
            for name, file in sorted(files.items()):
                member = tarfile.TarInfo(name)  # with no date or owner, so the same files always give the same archive
                member.mode = 0o644 if file and not file.is_executable else 0o755
                member.type, member.size = (tarfile.REGTYPE, file.size) if file else (tarfile.DIRTYPE, 0)
                with file.open() if file else nullcontext() as content:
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

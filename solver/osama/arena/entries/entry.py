"""An entry: its strategy, all the files that it may read, and what it may do."""

import errno
import gzip
import hashlib
import io
import os
import shutil
import sys
import tarfile
import tempfile
import threading
import weakref
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from osama.arena.entries.files import Files
from osama.errors import MalformedError, StrategyError
from osama.game.defaults import MEMORY

ENTRY_FILE, PROGRAM_FILE = "strategy.py", "strategy.sh"
MOST_PROCESSES, MOST_THREADS = 32, 256
MOST_WRITTEN = 500_000_000  # bytes
SYSTEM_TOOLS = "/usr/local/bin", "/usr/bin", "/bin"

_LEAST_MEMORY, _MOST_MEMORY = 0.5, 1000
_MOST_IN_MEMORY = 1_000_000
_NEAREST_ROOTS = 3
_OUT_OF_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS
_OUT_OF_ORDER = errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.EIO


def tool_folders() -> list[str]:
    """Where a confined entry finds programs."""
    return [os.path.dirname(sys.executable), *SYSTEM_TOOLS]


class MachineError(StrategyError):
    """This machine cannot run entries fairly. That ends the run, where another StrategyError is an entry's result."""

    @classmethod
    def of(cls, error: OSError) -> "MachineError":
        if error.errno not in _OUT_OF_ROOM:
            return cls(f"entries cannot be run on this machine: {error.strerror or error}")
        return cls(
            f"the temporary folder {tempfile.gettempdir()} has no room for the entries ({error.strerror}). Make room,"
            " or name another with TMPDIR"
        )


def is_machines_fault(error: OSError) -> bool:
    """Is it one that no submission's names or contents could cause?"""
    return error.errno in (*_OUT_OF_ROOM, *_OUT_OF_ORDER)


@dataclass(frozen=True)
class Confinement:
    """What the entries of a run get, and may do."""

    trust: bool = False  # then nothing is confined, and only time is limited
    memory: float = MEMORY  # in GB
    shared: str | None = None  # the folder whose files they all get, as it was typed
    private: tuple[Path, ...] = ()  # the run is refused if one of these lies among what any entry can read

    def __post_init__(self) -> None:
        if not _LEAST_MEMORY <= self.memory <= _MOST_MEMORY:
            raise MalformedError(f"an entry's memory is from {_LEAST_MEMORY} to {_MOST_MEMORY:,} GB")


class Found(NamedTuple):
    """Where a submission's strategy is."""

    main: str  # the file to run, by its path in the copy
    attribute: str = "choose"  # the strategy's name there
    written: str | None = None  # the file that has that name instead, if the main one is a notebook that writes it
    played: str = ""  # all that in words, with the files under the names that their author gave them
    remarks: tuple[str, ...] = ()  # a sentence on each other strategy that might have been meant

    @property
    def main_name(self) -> str:
        return PurePosixPath(self.main).name

    @property
    def is_program(self) -> bool:
        """Is it run by a shell, and so in any language?"""
        return self.main_name.lower() == PROGRAM_FILE

    @property
    def is_notebook(self) -> bool:
        return self.main.lower().endswith(".ipynb")


_NOWHERE = Found("")


def pack(files: Files, path: str) -> None:
    """Write the archive of a Bundle. It is compressed, so that a small zip of zeros cannot fill the disk."""
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, file in sorted(files.items()):
            member = tarfile.TarInfo(name)  # with no date or owner, so the same files always give the same archive
            member.mode = 0o644 if file and not file.is_executable else 0o755
            member.type, member.size = (tarfile.REGTYPE, file.size) if file else (tarfile.DIRTYPE, 0)
            with file.open() if file else nullcontext() as content:
                archive.addfile(member, content)


class Bundle:
    """Some files as they were at one moment. Its `digest` covers their names, contents, and which may be run."""

    def __init__(self, packed: IO[bytes]) -> None:
        self._archive: IO[bytes] = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115 (it lasts as we do)
        self._reading = threading.Lock()
        weakref.finalize(self, self._archive.close)
        shutil.copyfileobj(packed, self._archive)
        self._archive.seek(0)
        with gzip.open(self._archive) as unpacked:  # since systems compress the same files differently
            self.digest = hashlib.file_digest(unpacked, "sha256").hexdigest()

    def unpack(self, folder: Path) -> None:
        """Whatever is there already stays."""
        with self._reading:
            self._archive.seek(0)
            with tarfile.open(fileobj=self._archive) as archive:
                archive.extraction_filter = lambda member, _: member  # we wrote it, and it holds no links
                for member in archive:
                    if not os.path.lexists(folder / member.name):
                        with suppress(NotADirectoryError):
                            archive.extract(member, folder)

    def __getstate__(self) -> tuple[str, bytes]:
        with self._reading:
            self._archive.seek(0)
            return self.digest, self._archive.read()

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self._archive, self._reading = io.BytesIO(state[1]), threading.Lock()
        self.digest = state[0]


@dataclass(frozen=True)
class Entry:
    """Its files were read once, so an edit in mid-run changes nothing."""

    confinement: Confinement
    found: Found = _NOWHERE
    bundles: tuple[Bundle, ...] = ()  # its own, and then any shared one
    home: str = "entry"  # the name of its copy. A folder keeps its own, since it may be a package
    fault: str | None = None  # why it has no files to play from

    def copy_to(self, parent: Path) -> Path:
        """Make a new private copy, and give the folder in it to start from. Raises StrategyError if we cannot."""
        if self.fault:
            raise StrategyError(self.fault)
        root = parent / self.home
        start = (root / self.found.main).parent
        try:
            root.mkdir()
            for bundle in self.bundles:
                bundle.unpack(root)
            _link_files_above(start, root)
        except OSError as error:
            if is_machines_fault(error):
                raise MachineError.of(error) from None
            raise StrategyError(f"its files cannot be laid out: {error.strerror}") from None
        return start


def _link_files_above(start: Path, root: Path) -> None:
    """Its author may have run it from a folder above, so whatever a path finds there it must find at the start too.

    With `src/agent.py` and `data/q.json`, this adds `src/data/q.json` and `src/src/agent.py`.
    """
    above = [folder for folder in start.parents if folder.is_relative_to(root)]
    files = [path for path in root.rglob("*") if path.is_file()] if above else []
    for folder in dict.fromkeys([*above[:_NEAREST_ROOTS], *above[-1:]]):
        for file in files:
            if file.is_relative_to(folder) and file != folder / "__init__.py":
                link = start / file.relative_to(folder)
                with suppress(FileExistsError, NotADirectoryError):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.hardlink_to(file)

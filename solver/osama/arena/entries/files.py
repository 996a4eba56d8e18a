"""The files of a submission, wherever they lie: on disk, in a zip or in a tarball.

We read them with the user's rights, and their author chose their names and links. So nothing is read or unpacked
until it is known to stay inside the submission.
"""

import io
import os
import posixpath
import re
import shutil
import stat
import tarfile
import tempfile
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from osama.errors import StrategyError
from osama.game.words import quoted

MOST_BYTES, MOST_FILES = 1_000_000_000, 10_000
ARCHIVE_SUFFIXES = ".zip", ".tar.gz", ".tgz", ".tar"
DAMAGED = BadZipFile, tarfile.TarError, zlib.error, EOFError, NotImplementedError
"""What reading a damaged archive raises."""

_MADE_BY_TOOLS = frozenset(
    {"__pycache__", ".git", ".venv", "venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"}
    | {"__MACOSX", ".DS_Store"}
)
_PARTS_OF_A_VENV = "bin", "scripts", "lib", "lib64", "include", "share"
_MOST_FOLDERS_DEEP = 100
_MOST_PACKED_BYTES = 250_000_000  # of an archive inside a submission, which is held in memory
_LONGEST_LINK, _MOST_LINKS_IN_A_ROW = 4096, 40
_HAS_A_PASSWORD, _NAME_IS_UTF_8 = 0x1, 0x800
_CLIMBS = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")


class File(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]
    is_executable: bool = False

    @classmethod
    def at(cls, path: Path) -> "File":
        status = path.stat()
        return cls(status.st_size, lambda: path.open("rb"), bool(status.st_mode & stat.S_IXUSR))

    @classmethod
    def holding(cls, content: bytes) -> "File":
        return cls(len(content), partial(io.BytesIO, content))

    def read(self) -> bytes:
        with self.open() as content:
            return content.read(self.size)


Files = dict[str, File | None]
"""By their paths, with `/` between the parts. None is a folder."""

FileId = tuple[int, int]
"""A file's device and inode, which are the same under all its names."""


def file_id(status: os.stat_result) -> FileId:
    return status.st_dev, status.st_ino


def is_made_by_a_tool(name: str) -> bool:
    """macOS puts a file that begins with `._` beside each one that it packs."""
    return name in _MADE_BY_TOOLS or name.startswith("._")


def within_limits(files: Iterable[tuple[str, File | None]]) -> Files:
    """Raises StrategyError as soon as they are too much."""
    found: Files = {}
    size = 0
    for name, file in files:
        found[name], size = file, size + (file.size if file else 0)
        if size > MOST_BYTES or len(found) > MOST_FILES:
            raise _too_much()
        if name.count("/") > _MOST_FOLDERS_DEEP:
            raise StrategyError(f"its folders are more than {_MOST_FOLDERS_DEEP} deep")
    return found


def _too_much() -> StrategyError:
    return StrategyError(f"it has more than {MOST_FILES:,} files, or more than {MOST_BYTES / 1e9:g} GB")


def _leads_outside(link: str) -> StrategyError:
    return StrategyError(f"{quoted(link)} is a link to something outside it")


class Disk(NamedTuple):
    """Reads submissions from the disk."""

    shared: Path | None  # the one other folder that a link may lead into, by its real path
    left_out: frozenset[FileId]  # the command's own files, which are no part of any submission

    def files_at(self, path: Path) -> Files:
        """What a folder holds, or else the file itself. Raises StrategyError if it, or a link in it, leads outside."""
        own = path.parent.resolve() / path.name  # if that is a link, then nothing lies inside it
        real = self._followed(path, path.name, own)
        if not real.is_dir():
            return within_limits([(path.name, File.at(real))] if real.is_file() else [])
        return within_limits(self._files_below(real, "", own, frozenset([real])))

    def is_left_out(self, path: Path) -> bool:
        """So is a folder that holds nothing else."""
        if file_id(status := path.lstat()) in self.left_out:
            return True
        with suppress(OSError, RecursionError):
            inside = list(path.iterdir()) if stat.S_ISDIR(status.st_mode) else []
            return bool(inside) and all(map(self.is_left_out, inside))
        return False

    def _files_below(
        self, folder: Path, prefix: str, own: Path, above: frozenset[Path]
    ) -> Iterator[tuple[str, File | None]]:
        installed = _PARTS_OF_A_VENV if os.path.isfile(folder / "pyvenv.cfg") else ()
        for path in sorted(folder.iterdir()):
            if is_made_by_a_tool(path.name) or path.name.lower() in installed or self.is_left_out(path):
                continue
            real = self._followed(path, name := prefix + path.name, own)
            if not os.path.exists(real) or file_id(real.stat()) in self.left_out:
                continue
            if real.is_file():
                yield name, File.at(real)
            elif real.is_dir() and real not in above:
                yield name, None
                yield from self._files_below(real, f"{name}/", own, above | {real})

    def _followed(self, path: Path, name: str, own: Path) -> Path:
        real = Path(os.path.realpath(path))
        if not (real.is_relative_to(own) or (self.shared and real.is_relative_to(self.shared))):
            raise _leads_outside(name)
        return real


class Member(NamedTuple):
    """A file, folder or link in an archive."""

    path: str  # with `/` between its parts
    info: ZipInfo
    archive: ZipFile

    @property
    def is_folder(self) -> bool:
        return self.info.filename.endswith(("/", "\\"))

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.info.external_attr >> 16)

    def file(self) -> File:
        """Of the ways of packing, only these two never give more than the size that the zip states."""
        info = self.info
        if info.flag_bits & _HAS_A_PASSWORD or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise StrategyError("its zip has a password, or is packed in an unusual way; make it again as a plain zip")
        return File(info.file_size, partial(self.archive.open, info), bool(info.external_attr >> 16 & stat.S_IXUSR))

    def target(self) -> str:
        """Where a link leads, as a path like its own."""
        with self.file().open() as link:
            written = link.read(_LONGEST_LINK).decode(errors="replace")
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), written))


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def members_of(name: str, content: IO[bytes], most_bytes: float = inf) -> list[Member]:
    """Raises StrategyError if it is not the archive that its name says."""
    is_zip = name.lower().endswith(".zip")
    try:
        archive = ZipFile(content if is_zip else _as_zip(content, most_bytes))
    except (*DAMAGED, ValueError):
        raise StrategyError(f"it cannot be opened as a {'zip' if is_zip else 'tarball'}") from None
    members = (Member(_path_of(info), info, archive) for info in archive.infolist())
    return [each for each in members if each.path]


def files_in_archive(name: str, file: File) -> Files:
    if file.size > _MOST_PACKED_BYTES:
        raise StrategyError(f"it has an archive of more than {_MOST_PACKED_BYTES / 1e6:g} MB")
    return files_of(members_of(name, io.BytesIO(file.read()), MOST_BYTES))


def files_of(members: Iterable[Member]) -> Files:
    """Raises StrategyError if any climbs or links out of their folder, or if they unpack to too much."""
    own = {each.path: each for each in members if not any(map(is_made_by_a_tool, each.path.split("/")))}
    if len(own) > MOST_FILES:
        raise _too_much()
    return within_limits(_unpacked(own))


def _unpacked(members: dict[str, Member]) -> Iterator[tuple[str, File | None]]:
    plain = {path: None if each.is_folder else each.file() for path, each in members.items() if not each.is_link}
    for path in members:
        if _CLIMBS.search(path):
            raise StrategyError(f"{quoted(path)} in its archive climbs out of its folder")
        if path in plain:
            yield path, plain[path]
            continue
        target = path
        for _ in range(_MOST_LINKS_IN_A_ROW):
            if target in members and target not in plain:
                target = members[target].target()
        reached = {other: file for other, file in plain.items() if f"{other}/".startswith(f"{target}/")}
        if _CLIMBS.search(target) or not plain:  # a link that is alone can only lead outside
            raise _leads_outside(path)
        yield from ((path + other.removeprefix(target), file) for other, file in reached.items())


def _as_zip(tarball: IO[bytes], most_bytes: float) -> IO[bytes]:
    """A tarball can be read only from its start, so it is packed again as a zip, which can be read in any order."""
    repacked, size = tempfile.TemporaryFile(), 0  # noqa: SIM115 (it lasts as long as its members do)
    with (
        tarfile.open(fileobj=tarball, mode="r|*", errors="replace") as source,
        ZipFile(repacked, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for member in source:
            if (size := size + member.size) > most_bytes:
                raise _too_much()
            if member.isfile() and (content := source.extractfile(member)):
                with archive.open(member.name, "w", force_zip64=True) as packed:
                    shutil.copyfileobj(content, packed)
                archive.filelist[-1].external_attr = member.mode << 16
            elif member.issym() or member.islnk():
                link = ZipInfo(member.name)
                link.external_attr = stat.S_IFLNK << 16
                archive.writestr(link, _as_symbolic(member))
            elif member.isdir():
                archive.mkdir(member.name)
    return repacked


def _as_symbolic(link: tarfile.TarInfo) -> str:
    """A link's target from its own folder. A hard link gives it from the top of the tarball."""
    if link.issym() or _CLIMBS.search(link.linkname):
        return link.linkname
    return posixpath.relpath(link.linkname, posixpath.dirname(link.name) or ".")


def _path_of(info: ZipInfo) -> str:
    """macOS writes UTF-8 and does not say so, and some Windows tools write backslashes."""
    name = info.filename
    if not info.flag_bits & _NAME_IS_UTF_8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    root = "/" if name.startswith("/") else ""
    return root + "/".join(part for part in name.split("/") if part not in ("", "."))

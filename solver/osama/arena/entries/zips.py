"""The files in a zip. Nothing is unpacked under a name until that is known to stay in its own folder."""

import io
import posixpath
import re
import stat
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from osama.arena.entries.files import MADE_BY_TOOLS, File, Files, within_limits
from osama.errors import StrategyError
from osama.game.words import quoted

DAMAGED = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
"""What reading a zip may raise."""

_MOST_PACKED_BYTES = 250_000_000  # of a zip inside a submission, which is held in memory
_LONGEST_LINK = 4096
_HAS_A_PASSWORD, _NAME_IS_UTF_8 = 0x1, 0x800
_CLIMBS = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")


class Member(NamedTuple):
    path: str  # with `/` between its parts
    info: ZipInfo
    archive: ZipFile

    @property
    def is_folder(self) -> bool:
        return self.info.filename.endswith(("/", "\\"))

    @property
    def climbs(self) -> bool:
        return bool(_CLIMBS.search(self.path))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def members_of(source: Path | IO[bytes]) -> list[Member]:
    """Raises StrategyError if it is no zip."""
    try:
        archive = ZipFile(source)
    except DAMAGED:
        raise StrategyError("it cannot be opened as a zip") from None
    members = (Member(_path_of(info), info, archive) for info in archive.infolist())
    return [each for each in members if each.path and MADE_BY_TOOLS.isdisjoint(each.path.split("/"))]


def files_in_zip(file: File) -> Files:
    if file.size > _MOST_PACKED_BYTES:
        raise StrategyError(f"it has a zip of more than {_MOST_PACKED_BYTES / 1e6:g} MB")
    return files_of(members_of(io.BytesIO(file.read())))


def files_of(members: Iterable[Member]) -> Files:
    """Raises StrategyError if any climbs or links out of their folder, or if they unpack to too much."""
    return within_limits(_checked({member.path: member for member in members}))


def _checked(members: dict[str, Member]) -> Iterator[tuple[str, File | None]]:
    for path, member in members.items():
        if member.climbs:
            raise StrategyError(f"{quoted(path)} in its zip climbs out of its folder")
        if member.is_folder:
            yield path, None
        elif not stat.S_ISLNK(member.info.external_attr >> 16):
            yield path, _file(member)
        else:
            with _file(member).open() as link:
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.read(_LONGEST_LINK).decode()))
            if _CLIMBS.search(target):
                raise StrategyError(f"{quoted(path)} in its zip is a link to something outside it")
            if target in members and not members[target].is_folder:
                yield path, _file(members[target])


def _file(member: Member) -> File:
    """Of the ways of packing, only these two never give more than the size that the zip states."""
    info = member.info
    if info.flag_bits & _HAS_A_PASSWORD or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise StrategyError("its zip has a password, or is packed in an unusual way; make it again as a plain zip")
    return File(info.file_size, partial(member.archive.open, info), bool(info.external_attr >> 16 & stat.S_IXUSR))


def _path_of(info: ZipInfo) -> str:
    """macOS writes UTF-8 and does not say so, and some Windows tools write backslashes."""
    name = info.filename
    if not info.flag_bits & _NAME_IS_UTF_8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    return re.sub(r"^(\./)+", "", name).rstrip("/")

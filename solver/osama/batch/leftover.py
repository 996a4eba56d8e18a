"""What an interrupted run left in its output file, to be checked against the text of a run that starts again."""

import gzip
import os
import zlib
from typing import BinaryIO, NamedTuple

_GZIP_FORMAT = 16 + zlib.MAX_WBITS
_BLOCK = 1 << 14  # small, since a block may unpack to a thousand times its size


class MismatchError(Exception):
    """The file does not hold the start of this run's text."""


class _Extent(NamedTuple):
    sound_size: int  # the bytes of the file that can stay
    sound_text: int  # the length of the text in those
    all_text: int  # with what can still be read of a gzip member that was cut short


class Leftover:
    """A gzip file is judged by the text that it holds, since Pythons and zlibs pack the same text differently."""

    def __init__(self, file: BinaryIO, is_gzip: bool) -> None:
        size = os.fstat(file.fileno()).st_size
        self._extent = _measure_gzip(file) if is_gzip else _Extent(size, size, size)
        file.seek(0)
        self._reader = gzip.GzipFile(fileobj=file, mode="rb") if is_gzip else file
        self._seen = 0
        self.missing = bytearray()  # the part of the text so far that must go after `sound_size`

    @property
    def sound_size(self) -> int:
        return self._extent.sound_size

    @property
    def is_checked(self) -> bool:
        return self._seen >= self._extent.all_text

    def check(self, text: bytes) -> None:
        """Take the run's next text. Raises MismatchError if the file has something else in its place."""
        overlap = text[: max(0, self._extent.all_text - self._seen)]
        if overlap and self._reader.read(len(overlap)) != overlap:
            raise MismatchError
        self.missing += text[max(0, self._extent.sound_text - self._seen) :]
        self._seen += len(text)


def _measure_gzip(file: BinaryIO) -> _Extent:
    file.seek(0)
    sound_size = sound_text = all_text = 0
    member = zlib.decompressobj(_GZIP_FORMAT)
    while block := file.read(_BLOCK):
        try:
            all_text += len(member.decompress(block))
        except zlib.error:
            raise MismatchError from None
        if member.eof:
            sound_size, sound_text = file.seek(-len(member.unused_data), os.SEEK_CUR), all_text
            member = zlib.decompressobj(_GZIP_FORMAT)
    return _Extent(sound_size, sound_text, all_text)

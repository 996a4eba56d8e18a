"""Files as streams of text, within limits."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from osama.deals.numbered import is_numbered
from osama.errors import LimitError, MalformedError, Place
from osama.game.words import printable

Source = str | os.PathLike[str] | BinaryIO
"""A path, `-` for standard input, or an open binary file."""

LONGEST_LINE = 100_000
_BLOCK_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@dataclass(frozen=True)
class Renamed:
    """A file that messages call by another name than its path."""

    path: Path
    name: str

    def __fspath__(self) -> str:
        return os.fspath(self.path)


def label(source: Source) -> str:
    """What messages call a source."""
    if isinstance(source, Renamed):
        return printable(source.name)
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else printable(os.path.normpath(source))
    return printable(str(getattr(source, "name", "input")))


def regular_file(source: Source) -> Path | None:
    """The source's path, if it can be read more than once."""
    if isinstance(source, str | os.PathLike) and source != "-" and os.path.isfile(source):
        return Path(source)
    return None


def is_stream(source: Source) -> bool:
    """Would looking into this source use it up?"""
    if not isinstance(source, str | os.PathLike) or source == "-":
        return True
    return os.path.exists(source) and not (os.path.isfile(source) or os.path.isdir(source))


def is_same_file(source: Source, path: Path) -> bool:
    """Does the source read this file, perhaps through a link or a redirection?"""
    stream = sys.stdin if source == "-" else source
    try:
        found = os.stat(stream if isinstance(stream, str | os.PathLike) else stream.fileno())
        return os.path.samestat(found, path.stat())
    except OSError:
        return False


@contextmanager
def opened(source: Source) -> Iterator[io.BufferedReader]:
    """The source's bytes, which can be peeked at. Only what is opened here is closed afterwards."""
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if source == "-" else source
        if isinstance(stream, str | os.PathLike):
            stream = stack.enter_context(_open(Path(stream), source))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        yield stream


def _open(path: Path, source: Source) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        reason = "this is a folder; name the files in it" if isinstance(error, IsADirectoryError) else error.strerror
        advice = "; give a deal number with --deal" if is_numbered(str(path)) else ""
        raise MalformedError(f"{reason}{advice}").at(Place(label(source))) from None


def decoded(stream: io.BufferedReader) -> Iterator[str]:
    """The stream's text, unpacked if it is gzip, in blocks and with every line ending as \\n."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decoded(_blocks(stream)):
        yield newlines.decode(text)
    yield newlines.decode("", final=True)


def _blocks(stream: io.BufferedReader) -> Iterator[bytes]:
    unpacked = gzip.GzipFile(fileobj=stream, mode="rb") if stream.peek(2).startswith(_GZIP) else stream
    try:
        while len(block := unpacked.read(_BLOCK_BYTES)) == _BLOCK_BYTES:
            yield block + unpacked.readline(LONGEST_LINE)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise MalformedError("this gzip file is cut short or damaged") from None
    yield block


def _decoded(blocks: Iterator[bytes]) -> Iterator[str]:
    """ASCII reads the same in UTF-8 and Windows-1252, so the encoding is named by the first block that is not."""
    for block in blocks:
        if block.isascii() and b"\0" not in block:
            yield block.decode()
            continue
        import chardet

        found = chardet.detect(block, include_encodings=_ENCODINGS, max_bytes=len(block))
        if found["encoding"] is None:
            raise MalformedError(f"this is not text (it looks like {found['mime_type']}); save it as text or CSV")
        yield from codecs.iterdecode(chain([block], blocks), found["encoding"], errors="replace")


def whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Blocks of text, cut so that each ends in a newline. Raises LimitError on reaching a line that is too long."""
    rest, count = "", 0
    for block in blocks:
        text, end = rest + block, 0
        while (newline := text.rfind("\n", end, end + LONGEST_LINE + 1)) >= 0:
            end = newline + 1
        if end:
            yield text[:end]
        rest, count = text[end:], count + _newlines(text) - text.count("\n", end)
        if len(rest) > LONGEST_LINE:
            line = count + 1
            raise LimitError(f"line {line} is longer than {LONGEST_LINE:,} characters", place=Place(line=line))
    if rest:
        yield rest + "\n"


def _newlines(text: str) -> int:
    """Several times as quick as `count`."""
    return int(np.count_nonzero(np.frombuffer(text.encode(errors="replace"), np.uint8) == ord("\n")))


def each_line(blocks: Iterable[str]) -> Iterator[str]:
    """The lines of some blocks of text, with their newlines."""
    return chain.from_iterable(map(io.StringIO, whole_lines(blocks)))

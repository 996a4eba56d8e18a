"""Files as streams of text, within limits."""

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from osama.deals.numbered import is_numbered
from osama.errors import LimitError, MalformedError
from osama.words import printable

Source = str | os.PathLike[str] | BinaryIO
"""A path, `-` for standard input, or an open binary file."""

LONGEST_LINE = 100_000
_BLOCK_BYTES = 1 << 18
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def label(source: Source) -> str:
    """What messages call a source."""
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


def opened(source: Source) -> AbstractContextManager[BinaryIO]:
    """The source's bytes. Only what is opened here is closed afterwards."""
    if not isinstance(source, str | os.PathLike):
        return nullcontext(source)
    if source == "-":
        return nullcontext(sys.stdin.buffer)
    try:
        return Path(source).open("rb")
    except OSError as error:
        reason = "this is a folder; name the files in it" if isinstance(error, IsADirectoryError) else error.strerror
        advice = "; give a deal number with --deal" * is_numbered(os.fspath(source))
        raise MalformedError(f"{label(source)}: {reason}{advice}") from None


def decoded(stream: BinaryIO) -> Iterator[str]:
    """The stream's text, in blocks, with every line ending as \\n."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decoded(_blocks(stream)):
        yield newlines.decode(text)
    yield newlines.decode("", final=True)


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    while len(block := stream.read(_BLOCK_BYTES)) == _BLOCK_BYTES:
        yield block + stream.readline(LONGEST_LINE)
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


def whole_lines(blocks: Iterable[str], longest: int = LONGEST_LINE) -> Iterator[list[str]]:
    """Blocks of text as lists of lines. Raises LimitError on reaching a line that is too long."""
    rest, count = "", 0
    for block in blocks:
        *lines, rest = (rest + block).split("\n")
        if len(rest) > longest or max(map(len, lines), default=0) > longest:
            short = next((place for place, line in enumerate(lines) if len(line) > longest), len(lines))
            yield lines[:short]
            raise LimitError(f"line {count + short + 1} is longer than {longest:,} characters")
        count += len(lines)
        yield lines
    if rest:
        yield [rest]

"""What a workbook would take to read, measured before the library is given it."""

import io
import posixpath
import re
from array import array
from functools import lru_cache
from typing import BinaryIO
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from osama.errors import LimitError

# What a workbook would take to read, counted as its XML streams by.
#
# A small file can stand for a vast workbook. Zip hides its size, any number of cells may share one text, and the
# library lays out every blank cell between those that have values. Styles and declared dimensions cost nothing.

MOST_BYTES = 256_000_000  # unpacked, with a shared text counted each time that it is used
MOST_GROWTH = 100  # over the size of the file; what a spreadsheet writes grows far less
BYTES_ALWAYS_ALLOWED = 20_000_000
MOST_CELLS = 10_000_000  # from A1 to each sheet's last row and column that have a value
MOST_SHEETS = 1000
LONGEST_ROW = 1_000_000  # bytes of text

_DEEPEST = 100  # the parser remembers every open element
_LONGEST_TAG = 10_000_000  # and holds a tag whole
_REFERENCE = re.compile("([A-Za-z]{1,7})([0-9]{1,10})")

Attributes = dict[str, str]


def _too_large(limit: str) -> LimitError:
    return LimitError(f"a workbook may have {limit}; save it as CSV for more")


class Size:
    """The totals for a whole workbook. Raises LimitError as soon as one is too large."""

    def __init__(self, file_bytes: int) -> None:
        if file_bytes > MOST_BYTES:
            raise _too_large(f"{MOST_BYTES:,} bytes")
        self._most_bytes = min(MOST_BYTES, max(BYTES_ALWAYS_ALLOWED, MOST_GROWTH * file_bytes))
        self._bytes = self._cells = 0

    def add_bytes(self, count: int) -> None:
        self._bytes += count
        if self._bytes > self._most_bytes:
            raise LimitError(
                f"a workbook of this size may hold {self._most_bytes:,} bytes, unpacked and with its repeated text "
                "written out; save it as CSV for more"
            )

    def add_cells(self, count: int) -> None:
        self._cells += count
        if self._cells > MOST_CELLS:
            raise _too_large(f"{MOST_CELLS:,} cells, counting the blank ones above and to the left of its values")


class Part:
    """One XML file of a workbook, fed in blocks. Raises ValueError or ExpatError if it is damaged."""

    def __init__(self) -> None:
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._enter
        self._parser.EndElementHandler = self._leave
        self._parser.CharacterDataHandler = self.text
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._depth = self._bytes_fed = 0

    def feed(self, block: bytes) -> None:
        self._parser.Parse(block)
        self._bytes_fed += len(block)
        if self._bytes_fed - self._parser.CurrentByteIndex > _LONGEST_TAG:
            raise ValueError("a tag has no end")

    def start(self, tag: str, attributes: Attributes) -> None:
        """An element begins. Its tag has no prefix."""

    def end(self, tag: str) -> None:
        """An element ends."""

    def text(self, text: str) -> None:
        """Some of the text between two tags."""

    def _enter(self, name: str, attributes: Attributes) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise ValueError("its elements are too deep")
        self.start(_unprefixed(name) if ":" in name else name, attributes)

    def _leave(self, name: str) -> None:
        self._depth -= 1
        self.end(_unprefixed(name) if ":" in name else name)

    def _refuse_doctype(self, *declaration: object) -> None:
        raise ValueError("no workbook declares entities, which can stand for any amount of text")


class Listing(Part):
    """Keeps the attributes of every element that has one tag."""

    def __init__(self, tag: str, most: int) -> None:
        super().__init__()
        self._tag, self._most = tag, most
        self.found: list[Attributes] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == self._tag:
            self.found.append({_unprefixed(name): value for name, value in attributes.items()})
            if len(self.found) > self._most:
                raise _too_large(f"{MOST_SHEETS:,} sheets")


class SharedTexts(Part):
    """Keeps the size of each text that cells may refer to by its number."""

    def __init__(self) -> None:
        super().__init__()
        self._sizes, self._longest = array("I"), 0
        self._size: int | None = None  # so far, while we are inside a text

    def size_of(self, number: int | None) -> int:
        """Without a number, the most that it could be."""
        return self._longest if number is None else self._sizes[number]

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "si":
            if self._size is not None:
                raise ValueError("one shared text is inside another")
            self._size = 0

    def text(self, text: str) -> None:
        if self._size is not None:
            self._size += len(text.encode())

    def end(self, tag: str) -> None:
        if tag == "si" and self._size is not None:
            self._sizes.append(self._size)
            self._longest = max(self._longest, self._size)
            self._size = None
            if len(self._sizes) > MOST_CELLS:
                raise _too_large(f"{MOST_CELLS:,} cells")


class Sheet(Part):
    """Adds the cells that have values to a workbook's size. A row or cell that names no place follows the last."""

    def __init__(self, size: Size, shared: SharedTexts) -> None:
        super().__init__()
        self._size, self._shared = size, shared
        self._row, self._column, self._row_bytes = 1, 0, 0
        self._cell_row, self._cell_type = 1, "n"
        self._value: str | None = None  # so far, while we are inside one
        self._value_starts_at = 0
        self._height = self._width = self._values = self._cells = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            self._cell_type = attributes.get("t", "n")
            if "r" in attributes:
                self._cell_row, self._column = _place(attributes["r"])
            else:
                self._cell_row, self._column = self._row, self._column + 1
        elif tag in ("v", "is"):
            self._value, self._value_starts_at = "", self._parser.CurrentByteIndex
        elif tag == "row" and "r" in attributes:
            self._row = int(attributes["r"])

    def text(self, text: str) -> None:
        if self._value is not None:
            self._value += text
            self._add_to_row(len(text.encode()))

    def end(self, tag: str) -> None:
        if tag in ("v", "is"):
            if (
                self._value or self._cell_type != "n" or tag == "is"
            ):  # an empty text is laid out, but not an empty number
                self._add_value()
            self._value = None
        elif tag == "row":
            self._row, self._column, self._row_bytes = self._row + 1, 0, 0

    def _add_value(self) -> None:
        if self._cell_type == "s" and self._value:
            text_bytes = self._shared.size_of(self._plain_number(self._value))
            self._size.add_bytes(text_bytes)
            self._add_to_row(text_bytes)
        self._values += 1  # which can pass the area only if cells are written twice
        if self._cell_row > self._height or self._column > self._width or self._values > self._cells:
            self._height, self._width = max(self._height, self._cell_row), max(self._width, self._column)
            cells = max(self._height * self._width, self._values)
            self._size.add_cells(cells - self._cells)
            self._cells = cells

    def _plain_number(self, value: str) -> int | None:
        """None if a comment, an escape or the like is among the digits, since the library may then read another."""
        markup_bytes = self._parser.CurrentByteIndex - self._value_starts_at - len(value)
        return int(value) if value.isdigit() and markup_bytes <= len("<x:v>") else None

    def _add_to_row(self, text_bytes: int) -> None:
        self._row_bytes += text_bytes
        if self._row_bytes > LONGEST_ROW:
            raise LimitError(f"a row of a workbook may have {LONGEST_ROW:,} bytes of text")


def _unprefixed(name: str) -> str:
    return name.rpartition(":")[2]


def _place(reference: str) -> tuple[int, int]:
    """The row and column of a cell such as B7, counted from 1."""
    if not (match := _REFERENCE.fullmatch(reference)):
        raise ValueError("a cell has no such place")
    return int(match[2]), _column(match[1])


@lru_cache(maxsize=1 << 14)
def _column(letters: str) -> int:
    return sum(26**place * (ord(letter) & 31) for place, letter in enumerate(reversed(letters)))


# The parts of a workbook that we read, measured and then packed again.
#
# The library is given only that copy. So it never meets a part that was not measured, as it would in an archive
# that lies about a size, has two parts of one name, or is also a workbook of another format.

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_TEXTS, _STYLES, _ROOT = "xl/sharedstrings.xml", "xl/styles.xml", "_rels/.rels"
_BLOCK_BYTES = 1 << 20


def measured_copy(stream: BinaryIO) -> io.BytesIO:
    """The workbook without its hidden sheets, pictures and the like. Raises LimitError if it is too large."""
    packed, copy = stream.read(MOST_BYTES + 1), io.BytesIO()
    size = Size(len(packed))
    with ZipFile(io.BytesIO(packed)) as source, ZipFile(copy, "w", ZIP_DEFLATED, compresslevel=1) as target:
        parts, texts = _Parts(source, target, size), SharedTexts()
        sheets = _visible_sheets(parts)
        others = {name: part for name, part in [(_ROOT, Part()), (_STYLES, Part()), (_TEXTS, texts)] if name in parts}
        parts.reserve(*others, *sheets)
        for name, part in others.items():
            parts.copy(name, part)
        for name in sheets:
            parts.copy(name, Sheet(size, texts))
    copy.seek(0)
    return copy


class _Parts:
    """The files in a workbook's archive, by their names in lower case. Raises KeyError for one that is missing."""

    def __init__(self, source: ZipFile, target: ZipFile, size: Size) -> None:
        self._source, self._target, self._size = source, target, size
        self._members = {member.filename.replace("\\", "/").lower(): member for member in source.infolist()}
        self._reserved: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def reserve(self, *names: str) -> None:
        """Count the sizes that the archive declares, beyond which `zipfile` never unpacks."""
        for name in names:
            if name in self._reserved:
                raise ValueError("two sheets share a part")
            self._reserved.add(name)
            self._size.add_bytes(self._members[name].file_size)

    def copy(self, name: str, part: Part) -> None:
        """Measure a file as a kind of `part`, and pack it again."""
        member = self._members[name]
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others are not unpacked a block at a time
            raise ValueError("no workbook is packed in this way")
        with self._source.open(member) as file, self._target.open(member.filename, "w") as copy:
            while block := file.read(_BLOCK_BYTES):
                part.feed(block)
                copy.write(block)


def _visible_sheets(parts: _Parts) -> list[str]:
    """The names of their parts."""
    sheets, links = Listing("sheet", MOST_SHEETS), Listing("Relationship", 10 * MOST_SHEETS)
    parts.reserve(_BOOK, _LINKS)
    parts.copy(_BOOK, sheets)
    parts.copy(_LINKS, links)
    if len({sheet["name"] for sheet in sheets.found}) < len(sheets.found):
        raise ValueError("two sheets share a name")
    targets = {link["Id"]: link["Target"].lower() for link in links.found}
    visible = [targets[sheet["id"]] for sheet in sheets.found if sheet.get("state", "visible") == "visible"]
    return [posixpath.normpath(posixpath.join("xl", target)).lstrip("/") for target in visible]

"""The parts of a workbook that we read, measured and then packed again.

The library is given only that copy. So it never meets a part that was not measured, as it would in an archive
that lies about a size, has two parts of one name, or is also a workbook of another format.
"""

import io
import posixpath
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from osama.deals.formats.workbooks.size import MOST_BYTES, MOST_SHEETS, Listing, Part, SharedTexts, Sheet, Size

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

"""Excel workbooks. Each sheet is read as the CSV that it would be saved as."""

import csv
import io
import re
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from osama.errors import LimitError, MalformedError

SIGNATURE = b"PK\x03\x04"
LARGEST_WORKBOOK = 256_000_000  # bytes, unpacked
MOST_CELLS = 10_000_000  # in the rectangle that holds a sheet, which the library makes whole

_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)([0-9]+)["']""")


def sheets(stream: BinaryIO) -> Iterator[tuple[str, str]]:
    """The name and text of each visible sheet. Raises MalformedError if this is not a workbook."""
    import zipfile

    import python_calamine as calamine

    packed = io.BytesIO(stream.read(LARGEST_WORKBOOK + 1))
    try:
        _check_size(packed)
        packed.seek(0)
        book = calamine.CalamineWorkbook.from_filelike(packed)
        for sheet in book.sheets_metadata:
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet and sheet.visible == calamine.SheetVisibleEnum.Visible:
                rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
                text = io.StringIO()
                csv.writer(text, lineterminator="\n").writerows(map(_text, cells) for cells in rows)
                yield sheet.name, text.getvalue()
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError):
        raise MalformedError("this is not text, nor an .xlsx workbook that can be opened; save it as CSV") from None


def _check_size(packed: io.BytesIO) -> None:
    import zipfile

    too_large = LimitError(f"a workbook may have {LARGEST_WORKBOOK:,} bytes, unpacked; save it as CSV for more")
    if len(packed.getbuffer()) > LARGEST_WORKBOOK:
        raise too_large
    with zipfile.ZipFile(packed) as archive:
        archive.getinfo("xl/workbook.xml")
        if sum(member.file_size for member in archive.infolist()) > LARGEST_WORKBOOK:
            raise too_large
        for member in archive.infolist():
            width = height = 0
            for cell in _CELL.finditer(archive.read(member)):
                width, height = max(width, _column(cell[1][:8])), max(height, int(cell[2][:12]))
            if width * height > MOST_CELLS:
                raise LimitError(f"a sheet may span {MOST_CELLS:,} cells; save it as CSV for more")


def _column(letters: bytes) -> int:
    return sum(26**place * (letter & 31) for place, letter in enumerate(reversed(letters)))


def _text(cell: Any) -> str:
    """On one line, so that lines are numbered as the rows are."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else " ".join(str(cell).splitlines())

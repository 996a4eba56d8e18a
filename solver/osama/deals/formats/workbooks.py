"""Excel workbooks. Each sheet is read as the CSV that it would be saved as."""

import csv
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

from osama.errors import MalformedError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SIGNATURE = b"PK\x03\x04"
_BLOCK_CHARACTERS = 1 << 20


def visible_sheets(stream: BinaryIO) -> Iterator[tuple[str, Iterator[str]]]:
    """The name of each visible sheet, and its text in blocks.

    Raises MalformedError if this is not a workbook, and LimitError, before any sheet is read, if it is too large.
    """
    import python_calamine as calamine

    from osama.deals.formats.workbook_size import measured_copy

    with _refusing_damage():
        book = calamine.CalamineWorkbook.from_filelike(measured_copy(stream))
        for sheet in book.sheets_metadata:
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet and sheet.visible == calamine.SheetVisibleEnum.Visible:
                yield sheet.name, _blocks(book.get_sheet_by_name(sheet.name, load_merged_cells=False))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    from xml.parsers.expat import ExpatError
    from zipfile import BadZipFile

    from python_calamine import CalamineError

    damage = (CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError, ExpatError, LookupError, ValueError)
    try:
        yield
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # the library's, whose class cannot be imported
        if not (is_panic or isinstance(error, damage)):
            raise
        raise MalformedError("this is not text, nor an .xlsx workbook that can be opened; save it as CSV") from None


def _blocks(sheet: "CalamineSheet") -> Iterator[str]:
    block: list[str] = []
    characters = 0
    with _refusing_damage():
        for line in _lines(sheet):
            block.append(line)
            characters += len(line)
            if characters >= _BLOCK_CHARACTERS:
                yield "".join(block)
                block, characters = [], 0
    yield "".join(block)


def _lines(sheet: "CalamineSheet") -> Iterator[str]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # the library leaves out blank columns on the left, though not blank rows
    blank_row = [""] * sheet.width
    blank_line = _line(margin + blank_row)
    for cells in sheet.iter_rows():
        yield blank_line if cells == blank_row else _line([*margin, *map(_text, cells)])


def _line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()


def _text(cell: Any) -> str:
    """On one line, so that lines are numbered as the rows are."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else " ".join(str(cell).splitlines())

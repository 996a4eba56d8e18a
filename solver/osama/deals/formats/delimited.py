"""Rows of cells, from CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence

from osama.errors import MalformedError

_DELIMITERS = "\t;,"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def guarded(text: str) -> str:
    """Text for a cell. A spreadsheet runs one that begins like a formula, unless an apostrophe comes first."""
    return "'" + text if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def unguarded(cell: str) -> str:
    """The text that `guarded` was given."""
    return cell[1:] if guarded(cell[1:]) == cell else cell


def delimiters_in(lines: Sequence[str], fewest: int = 1, more: str = "") -> list[str]:
    """Those that at least so many of the lines have, the likeliest first: a tab is seldom there by chance."""
    return [delimiter for delimiter in _DELIMITERS + more if sum(delimiter in line for line in lines) >= fewest]


def cells_of(line: str, delimiter: str) -> list[str]:
    """The cells of one line, taken by itself."""
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def table_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str] | MalformedError]]:
    """The cells of each row, or what is wrong with it, and the number of its first line."""
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    while True:
        try:
            for cells in rows:
                yield number, cells
                number = rows.line_num + 1
            return
        except csv.Error:
            yield number, MalformedError(f"a quotation mark is out of place, so lines up to {rows.line_num} are unread")
            number = rows.line_num + 1

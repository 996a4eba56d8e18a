"""A row of cells, with one for each heading."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Cells = Sequence[str]


class Row(NamedTuple):
    number: int  # of its line, or its place in a list
    cells: Cells  # one for each heading
    after_break: bool = False  # does a blank line or a title come before it?


def cell_of(value: Any) -> str:
    """A value from a document as a cell. What is empty or holds other values is a blank."""
    return "" if value is None or isinstance(value, list | tuple | dict) else str(value)

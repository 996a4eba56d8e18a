"""A job's hardest deals, and those that it could not win or could not read, picked out of its results."""

import csv
import heapq
import json
from pathlib import Path
from typing import Any, BinaryIO, Literal

from osama.deals.formats.delimited import unguarded
from osama.service import models

Kind = Literal["unwinnable", "errors"]

_DEALS_A_PAGE = 50
_HARDEST_LISTED = 10
_SIGNS = {  # bytes that are in every wanted record, so that lines without them need not be parsed
    (".jsonl", "unwinnable"): b'"winnable": false',
    (".jsonl", "errors"): b'"error": ',
    (".csv", "unwinnable"): b",false,",
    (".csv", "errors"): b",,,,",
}


def listed(results: Path, kind: Kind, start: int = 0) -> models.Listing:
    """A page of these deals, from the first whole record after the byte `start`. Each record is one line."""
    deals: list[models.Listed] = []
    sign = _SIGNS[results.suffix, kind]
    with results.open("rb") as file:
        columns = _read_columns(file, results.suffix)
        if start:
            file.seek(min(start, results.stat().st_size))
            file.readline()
        for line in file:
            if sign not in line:
                continue
            record = _record(line, columns)
            if not _is_wanted(record, kind):
                continue
            if len(deals) == _DEALS_A_PAGE:
                newline_before = file.tell() - len(line) - 1
                return models.Listing(deals=deals, next=newline_before)
            deals.append(_as_listed(record))
    return models.Listing(deals=deals, next=None)


def hardest(results: Path) -> models.Listing:
    """The deals that need the most detours, hardest first. Deals of one grade stay in the file's order."""
    with results.open("rb") as file:
        columns = _read_columns(file, results.suffix)
        records = (_record(line, columns) for line in file)
        graded = (record for record in records if record.get("detours") is not None)
        chosen = heapq.nlargest(_HARDEST_LISTED, graded, key=lambda record: int(record["detours"]))
    return models.Listing(deals=[_as_listed(record) for record in chosen], next=None)


def _read_columns(file: BinaryIO, suffix: str) -> list[str] | None:
    """The headings of a CSV file. JSON Lines has none."""
    return file.readline().decode().strip().split(",") if suffix == ".csv" else None


def _record(line: bytes, columns: list[str] | None) -> dict[str, Any]:
    if columns is None:
        return dict(json.loads(line))
    row = next(csv.DictReader([line.decode()], columns))
    return {column: unguarded(cell) for column, cell in row.items() if cell}


def _as_listed(record: dict[str, Any]) -> models.Listed:
    return models.Listed.model_validate({key: record.get(key) for key in models.Listed.model_fields})


def _is_wanted(record: dict[str, Any], kind: Kind) -> bool:
    if kind == "errors":
        return bool(record.get("error"))
    return record.get("winnable") in (False, "false")  # in JSON, or in CSV

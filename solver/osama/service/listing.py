"""The deals that a job could not win or could not read, picked out of its results."""

import csv
import json
from pathlib import Path
from typing import Any, Literal

from osama.service import models

Kind = Literal["unwinnable", "errors"]

_DEALS_A_PAGE = 50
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
        columns = file.readline().decode().strip().split(",") if results.suffix == ".csv" else None
        if start:
            file.seek(min(start, results.stat().st_size))
            file.readline()
        for line in file:
            if sign not in line:
                continue
            record = next(csv.DictReader([line.decode()], columns)) if columns else json.loads(line)
            if not _is_wanted(record, kind):
                continue
            if len(deals) == _DEALS_A_PAGE:
                newline_before = file.tell() - len(line) - 1
                return models.Listing(deals=deals, next=newline_before)
            fields = {key: record.get(key) or None for key in models.Listed.model_fields}
            deals.append(models.Listed.model_validate(fields))
    return models.Listing(deals=deals, next=None)


def _is_wanted(record: dict[str, Any], kind: Kind) -> bool:
    if kind == "errors":
        return bool(record.get("error"))
    return record.get("winnable") in (False, "false")  # in JSON, or in CSV

"""The deals that a job could not win or could not read, picked out of its results."""

import csv
import json
from pathlib import Path
from typing import Literal

from osama.service import models

Kind = Literal["unwinnable", "errors"]

_DEALS_A_PAGE = 50
_SIGNS = {  # what the line of every such record holds, so that few others need be parsed
    (".jsonl", "unwinnable"): b'"winnable": false',
    (".jsonl", "errors"): b'"error": ',
    (".csv", "unwinnable"): b",false,",
    (".csv", "errors"): b",,,,",
}


def listed(results: Path, kind: Kind, start: int = 0) -> models.Listing:
    """A page of them, from the first whole record after the byte `start`. Each record is one line."""
    deals, sign = list[models.Listed](), _SIGNS[results.suffix, kind]
    with results.open("rb") as file:
        columns = file.readline().decode().strip().split(",") if results.suffix == ".csv" else None
        if start:
            file.seek(min(start, results.stat().st_size))
            file.readline()
        for line in file:
            if sign in line:
                record = next(csv.DictReader([line.decode()], columns)) if columns else json.loads(line)
                if record.get("error") if kind == "errors" else record.get("winnable") in (False, "false"):
                    if len(deals) == _DEALS_A_PAGE:
                        return models.Listing(deals=deals, next=file.tell() - len(line) - 1)
                    fields = {key: record.get(key) or None for key in models.Listed.model_fields}
                    deals.append(models.Listed.model_validate(fields))
    return models.Listing(deals=deals, next=None)

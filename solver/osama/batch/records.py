"""Records as JSON Lines and CSV."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from osama.deals.deal import BadDeal, Deal
from osama.deals.tables import FORMULA_STARTS
from osama.errors import OutputError
from osama.game.rules import STANDARD, Rules
from osama.words import printable

Record = dict[str, Any]
Format = Literal["jsonl", "csv", "table", "steps", "text", "json"]
"""JSON Lines and CSV for programs; a table, or every step in words, for people; text for bare decks;
JSON for a summary without records."""

_BY_SUFFIX: dict[str, Format] = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}


def format_of(path: Path, default: Format) -> Format:
    """The format that a file's name asks for, in a task whose format is otherwise `default`."""
    known = _BY_SUFFIX | ({".json": "json"} if default == "json" else {})
    if path.suffix.lower() not in known and (default != "text" or path.suffix.lower() == ".json"):
        endings = {"json": ".json, ", "text": ".txt, "}.get(default, "") + ".jsonl or .csv"
        raise OutputError(f"{printable(str(path))}: the name of an output file ends in {endings}")
    return known.get(path.suffix.lower(), default)  # type: ignore[return-value]


def record_of(index: int, deal: Deal | BadDeal, findings: Mapping[str, Any]) -> Record:
    """A deal's record: its index, then what was found or else the error, then its name if it has one."""
    body = {"error": deal.error} if isinstance(deal, BadDeal) else findings
    return {"index": index, **body, **({"name": deal.name} if deal.name else {})}


def title_of(record: Record) -> str:
    """A deal's index, and its name if it has one, for people."""
    return f"{record['index']} ({printable(record['name'])})" if "name" in record else str(record["index"])


def variant_fields(rules: Rules) -> Record:
    """What a record must say so that it can be replayed: nothing under the standard rules."""
    return {} if rules == STANDARD else {"targets": rules.totals, "jokers": rules.jokers}


def header_for(format: Format, columns: Sequence[str]) -> str:
    """What comes before records that are for programs."""
    return ",".join(columns) + "\n" if format == "csv" else ""


def as_text(records: Iterable[Record], format: Format, columns: Sequence[str]) -> str:
    """Records as JSON Lines, or else as CSV, in which text stays text in a spreadsheet and in a terminal."""
    if format == "jsonl":
        return "".join(json.dumps(record) + "\n" for record in records)
    text = io.StringIO()
    rows = ([_cell(record.get(column)) for column in columns] for record in records)
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list):
        return " | ".join(value)
    if isinstance(value, str):
        return "'" * value.lstrip(" ").startswith(FORMULA_STARTS) + printable(value)
    return value

"""Records as JSON Lines and CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from osama.deals.batches import Batch
from osama.deals.deal import BadDeal, Deal
from osama.deals.formats.delimited import guarded
from osama.errors import OutputError
from osama.game.rules import STANDARD, Rules
from osama.game.words import printable

Record = dict[str, Any]
Wording = Callable[[Record], str]
Format = Literal["jsonl", "csv", "table", "steps", "text", "json"]
"""JSON Lines and CSV for programs; a table, or every step in words, for people; text for bare decks;
JSON for a summary without records."""

TITLE_WIDTH = 18

_BY_SUFFIX: dict[str, Format] = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
_OWN_SUFFIXES: dict[Format, tuple[str, ...]] = {"json": (".json",), "text": (".txt", ".text", "")}
_PLAIN_CELLS = re.compile(r"(?:(?:\w[\w .:#/+-]*+)?\n)*+")


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_of(path: Path, default: Format) -> Format:
    """The format that a file's name asks for, in a task whose format is otherwise `default`."""
    own = _OWN_SUFFIXES.get(default, ())
    suffix = Path(path.stem if is_gzip(path) else path).suffix.lower()
    if suffix not in (*_BY_SUFFIX, *own):
        endings = ", ".join([*own[:1], ".jsonl or .csv"])
        raise OutputError(f"{printable(str(path))}: the name of an output file ends in {endings}, with or without .gz")
    return _BY_SUFFIX.get(suffix, default)


def record_of(index: int, deal: Deal | BadDeal, findings: Mapping[str, Any]) -> Record:
    """A deal's record: its index, then what was found or else the error, then its name if it has one."""
    body = {"error": deal.error} if isinstance(deal, BadDeal) else findings
    return {"index": index, **body, **({"name": deal.name} if deal.name else {})}


def records_of(batch: Batch, findings: Callable[[Deal], Mapping[str, Any]]) -> list[Record]:
    """A record for each deal of a batch."""
    deals = enumerate(batch, batch.first)
    return [record_of(index, deal, findings(deal) if isinstance(deal, Deal) else {}) for index, deal in deals]


def title_of(index: int, file: str | None, name: str | None) -> str:
    """A deal's index, with any file and name, for people."""
    labels = ", ".join(map(printable, filter(None, (file, name))))
    return f"{index} ({labels})" if labels else str(index)


def for_people(records: Iterable[Record], format: Format, row: Callable[[Record], list[str]], steps: Wording) -> str:
    """Records as the rows of a table, or as steps. `row` and `steps` word what was found of a deal that was read."""
    text = []
    for record in records:
        title, is_read = title_of(record["index"], record.get("file"), record.get("name")), "error" not in record
        if format == "steps":
            text.append(f"Deal {title}:{steps(record) if is_read else ' not read.'}\n\n")
        else:
            text.append(f"{title:<{TITLE_WIDTH}} {''.join(row(record)) if is_read else 'not read'}\n")
    return "".join(text)


def variant_fields(rules: Rules) -> Record:
    """What a record must say so that it can be replayed: nothing under the standard rules."""
    return {} if rules == STANDARD else {"targets": rules.totals, "jokers": rules.jokers}


def as_text(records: Iterable[Record], format: Format, columns: Sequence[str]) -> str:
    """Records as JSON Lines, or else as CSV, in which text stays text in a spreadsheet and in a terminal."""
    if format == "jsonl":
        return "".join(json.dumps(record) + "\n" for record in records)
    text = io.StringIO()
    rows = ([_cell(record.get(column)) for column in columns] for record in records)
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def spelled_names(names: Sequence[str | None], format: Format) -> list[str]:
    """Each name as `as_text` would write it, and "" for none."""
    if format == "jsonl":
        return [json.encoder.encode_basestring_ascii(name) if name else "" for name in names]
    texts = [name or "" for name in names]
    if (joined := "\n".join([*texts, ""])).count("\n") == len(texts) and _PLAIN_CELLS.fullmatch(joined):
        return texts
    rows = as_text(({"name": text} for text in texts), format, ["name", "next"])
    return rows.split(",\n")[:-1]  # no name holds a line break, since control characters are spelled out


def csv_cell(value: Any) -> str:
    """A value as `as_text` would write it between two commas."""
    return as_text([{"value": value}], "csv", ["value", "next"]).removesuffix(",\n")


def _cell(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " | ".join(value)
    if isinstance(value, bool | list):
        return json.dumps(value)
    if isinstance(value, str):
        return printable(guarded(value))
    return value

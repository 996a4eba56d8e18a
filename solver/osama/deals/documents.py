"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from osama.deals.entries import Entry, Reading
from osama.deals.numbered import is_numbered
from osama.deals.rows import read_row
from osama.deals.tables import DEAL_HEADINGS, NAME_HEADINGS
from osama.deals.text import whole_lines
from osama.errors import LimitError, MalformedError
from osama.game.cards import DECK

LARGEST_DOCUMENT = 32_000_000
DEEPEST_NESTING = 20

_PREAMBLE = r"(?:\s*+(?:#|//).*+)*+\s*+"
_OPENING = re.compile(_PREAMBLE + r'(\{\s*["}]|\[\s*["\[{\]])')
# A first line that leaves nothing open for the second, and a second that opens a value of its own.
_VALUE_A_LINE = re.compile(_PREAMBLE + r'([\[{].*[^\s,:\[][ \t]*\n\s*[\[{]|\{".*\n\{".*\}[ \t]*(\n\s*\{|\s*$))')
_DEAL_KEY = re.compile(rf"({'|'.join(DEAL_HEADINGS)})[ _]?[0-9]*", re.IGNORECASE)
_LISTS = ("deals", "decks", "games", "data", "items", "records", "results")
_TOO_DEEP = f"the JSON is nested more than {DEEPEST_NESTING} deep"


def is_json(head: str) -> bool:
    """Does a file that begins like this hold JSON? Lists of bare cards, like [3C, TC], are plain text."""
    return bool(_OPENING.match(head))


def json_entries(head: str, blocks: Iterable[str], reading: Reading) -> Iterator[Entry]:
    """The deals in JSON Lines, which are streamed, or in one document."""
    blocks = chain([head], blocks)
    if _VALUE_A_LINE.match(head):
        for number, value in json_lines(blocks):
            if isinstance(value, MalformedError):
                yield reading.bad(f"line {number}", value)
            else:
                yield from _deals_in(value, f"line {number}", None, reading, 0)
        return
    text, size = [], 0
    for block in blocks:
        text.append(block)
        if (size := size + len(block)) > LARGEST_DOCUMENT:
            raise LimitError(f"a JSON document may have {LARGEST_DOCUMENT:,} characters; use JSON Lines for more")
    yield from _deals_in(_parsed("".join(text)), "", None, reading, 0)


def json_lines(blocks: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """The number and value of each line that is not blank. A broken line has a MalformedError as its value."""
    for number, line in enumerate(chain.from_iterable(whole_lines(blocks)), 1):
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            try:
                yield number, _parsed(line)
            except MalformedError as error:
                yield number, error


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 100 else digits)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise MalformedError(f"broken JSON at {line}column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None


def _deals_in(value: Any, place: str, name: str | None, reading: Reading, depth: int) -> Iterator[Entry]:
    """A deal is text, a list of cards, or a record that has one. Any other list or record is searched."""
    if depth > DEEPEST_NESTING:
        raise LimitError(_TOO_DEEP)
    parts: list[tuple[Any, str, str | None]] = []
    if isinstance(value, str):
        yield from reading.field(place, value, name)
        return
    if isinstance(value, list):
        cards = list(map(_card_text, value))
        if 2 * sum(card is not None for card in cards) > len(cards):
            yield from reading.field(place, " ".join(card or "?" for card in cards), name)
            return
        parts = [(item, f"item {number}", None) for number, item in enumerate(value, 1)]
    elif isinstance(value, dict):
        fields = {key.lower(): item for key, item in value.items()}
        names = (fields[key] for key in NAME_HEADINGS if isinstance(fields.get(key), str | int | float))
        name = str(next(names, name or "")) or None
        held = {key: item for key, item in value.items() if _holds_deal(item, depth)}
        headed = [key for key in value if _DEAL_KEY.fullmatch(key) and isinstance(value[key], str | list | dict)]
        if keys := [key for key in headed if key in held] or headed:
            parts = [(value[key], "", name) for key in keys]
        elif "error" not in fields:
            parts = [(item, "", None if key.lower() in _LISTS else name or key) for key, item in held.items()]
    for item, within, called in parts:
        yield from _deals_in(item, f"{place} {within}".strip(), called, reading, depth + 1)
    if not parts and place:
        yield reading.bad(place, "there is no deal here", name)


def _holds_deal(value: Any, depth: int) -> bool:
    """Is this meant as a deal, or does it hold one, as opposed to notes and numbers?"""
    if depth > DEEPEST_NESTING:
        raise LimitError(_TOO_DEEP)
    if isinstance(value, str):
        row = read_row(0, value)
        return is_numbered(value) or (len(row.tokens) > 3 and not row.is_title)
    items = [*value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return len(items) > len(DECK) // 2 or any(_holds_deal(item, depth + 1) for item in items)


def _card_text(item: Any) -> str | None:
    """An item as text, if it is meant as one card: "TD", 10, or {"rank": 10, "suit": "D"}."""
    if isinstance(item, dict):
        fields = {key.lower(): value for key, value in item.items()}
        return f"{fields.get('rank', fields.get('value'))}{fields['suit'] or ''}" if "suit" in fields else None
    text = "" if isinstance(item, list) else str(item)
    return text if 0 < len(text) <= len("Queen of Diamonds") and not is_numbered(text) else None

"""Check results by replaying them with the plain rules, which share no code with the search."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from more_itertools import chunked

from osama.batch.runner import Advance
from osama.batch.workers import in_order
from osama.deals.deal import whole_deck
from osama.deals.formats.delimited import delimiters_in, table_rows
from osama.deals.formats.documents import value_lines
from osama.deals.notation import parse_cards
from osama.deals.sources import Source, decoded, each_line, label, opened, regular_file
from osama.errors import IllegalError, LimitError, MalformedError, OsamaError
from osama.game.cards import Card, spell, values_of
from osama.game.detours import detours_in
from osama.game.lines import Line
from osama.game.position import Position
from osama.game.proof import can_leave_fewer
from osama.game.rules import STANDARD, Rules
from osama.game.words import quoted

_RECORDS_A_CHUNK, _PROOFS_A_CHUNK = 500, 8
T = TypeVar("T", str, int, bool)


class Verdict(NamedTuple):
    """What a replay showed about the record at a place in a file."""

    place: str
    outcome: str  # "win", "no win", "unread" or "wrong"
    problem: str | None = None


def verify(record: Mapping[str, Any], rules: Rules = STANDARD, *, prove: bool = False) -> bool:
    """Replay a record and say whether its first pass wins. Raises an OsamaError at the first thing wrong.

    A replay proves a win. For an unwinnable deal it proves only that the line is legal and leaves
    safe cards; to `prove` that no line does better, the plain rules try them all. A record that names its
    variant is replayed under that.
    """
    if "targets" in record:
        rules = Rules.parse(_field(record, "targets", str), _field(record, "jokers", bool))
    deal = whole_deck(parse_cards(_field(record, "deal", str)), rules)
    end = _play(deal, _field(record, "line", str) if "line" in record else "", rules)
    _expect(record, "winnable", end.is_won)
    _expect(record, "cards_left", len(end.cards))
    if record.get("detours") is not None:
        _expect(
            record,
            "detours",
            sum(map(len, detours_in(Position.start(deal, rules), Line.parse(record.get("line", ""))))),
        )
    if prove and not end.is_won and can_leave_fewer(values_of(deal), len(end.cards), rules):
        raise IllegalError(f"another line leaves fewer than {len(end.cards)} safe cards")
    if "game_line" in record:
        _verify_game(record, deal, rules)
    return end.is_won


def verify_file(
    source: Source,
    rules: Rules = STANDARD,
    *,
    prove: bool = False,
    jobs: int | None = 1,
    watch: Callable[[Advance], None] | None = None,
) -> Iterator[Verdict]:
    """A verdict on each record in a JSON Lines or CSV file that `solve` wrote. `jobs` are processes."""
    done, file = 0, regular_file(source)
    with opened(source) as stream:
        try:
            total = _count_lines(file) if watch and file and prove else None
            chunks = chunked(_records(decoded(stream)), _PROOFS_A_CHUNK if prove else _RECORDS_A_CHUNK)
            for verdicts in in_order(partial(_verdicts, label(source), rules, prove), chunks, jobs, processes=True):
                yield from verdicts
                done += len(verdicts)
                if watch:
                    watch(Advance(done, min(1, done / total) if total else None, ()))
        except (MalformedError, LimitError) as error:
            raise type(error)(f"{label(source)}: {error}") from None
    if not done:
        raise MalformedError(f"{label(source)}: there are no records in it")


def _count_lines(file: Source) -> int:
    with opened(file) as stream:
        return sum(block.count("\n") for block in decoded(stream))


def _verdicts(name: str, rules: Rules, prove: bool, records: list[tuple[int, Any]]) -> list[Verdict]:
    return [_verdict(f"{name} line {number}", record, rules, prove) for number, record in records]


def _verdict(place: str, record: Any, rules: Rules, prove: bool) -> Verdict:
    if not isinstance(record, dict):
        return Verdict(place, "wrong", str(record) if isinstance(record, OsamaError) else "this is not a record")
    if "error" in record and "deal" not in record:
        return Verdict(place, "unread")
    try:
        return Verdict(place, "win" if verify(record, rules, prove=prove) else "no win")
    except OsamaError as error:
        return Verdict(place, "wrong", str(error))


def _records(blocks: Iterator[str]) -> Iterator[tuple[int, Any]]:
    head = next(blocks)
    blocks = chain([head], blocks)
    if head.lstrip().startswith("{") or not head.strip():
        yield from value_lines(head, blocks)
        return
    delimiter = next(iter(delimiters_in(head.lstrip().split("\n", 1)[:1])), ",")
    headings: list[str] = []
    for number, cells in table_rows(each_line(blocks), delimiter):
        if isinstance(cells, MalformedError):
            yield number, cells
        elif not headings:
            names = [cell.strip().lower() for cell in cells]
            headings = names if {"deal", "line"} <= set(names) else []
        elif any(cell.strip() for cell in cells):
            yield number, {key: cell.strip() for key, cell in zip(headings, cells, strict=False) if cell.strip()}
    if not headings:
        raise MalformedError("this is neither JSON Lines nor CSV with the columns deal and line")


def _verify_game(record: Mapping[str, Any], cards: tuple[Card, ...], rules: Rules) -> None:
    lines = _field(record, "game_line", str).split("|")
    reshuffles = record.get("reshuffles", [])
    reshuffles = reshuffles.split("|") if isinstance(reshuffles, str) else reshuffles
    if not isinstance(reshuffles, list) or len(reshuffles) != len(lines) - 1:
        raise MalformedError(f"{len(lines)} passes need {len(lines) - 1} reshuffles")
    for number, (text, line) in enumerate(zip([spell(cards), *reshuffles], lines, strict=True), 1):
        try:
            stock = parse_cards(str(text))
            if sorted(stock) != sorted(cards):
                raise IllegalError("its stock is not the cards that were left")
            end = _play(stock, line, rules)
        except OsamaError as error:
            raise type(error)(f"pass {number}: {error}") from None
        cards = end.cards
    _expect(record, "won", end.is_won)
    _expect(record, "passes", len(lines))
    _expect(record, "game_cards_left", len(cards))


def _play(stock: tuple[Card, ...], text: str, rules: Rules) -> Position:
    start, line = Position.start(stock, rules), Line.parse(text)
    end = start.play(line)
    if not end.is_safe:
        fatal = next(number for number, (_, _, after) in enumerate(start.walk(line)) if not after.is_safe)
        raise IllegalError(f"step {fatal + 1} ({line[fatal]}) is fatal: the cards left can never be played out")
    return end


def _expect(record: Mapping[str, Any], key: str, found: T) -> None:
    if (claimed := _field(record, key, type(found))) != found:
        raise IllegalError(f"{key} is {claimed}, but the replay gives {found}".lower())


def _field(record: Mapping[str, Any], key: str, kind: type[T]) -> T:
    """A field as JSON holds it, or as CSV spells it."""
    if key not in record:
        raise MalformedError(f"the record has no {key}")
    value = record[key]
    if isinstance(value, str) and kind is bool:
        value = {"true": True, "false": False}.get(value.lower(), value)
    elif kind is int and (whole := re.fullmatch(r"([0-9]{1,9})(\.0*)?", str(value))):
        value = int(whole[1])  # a data frame with gaps saves 1 as 1.0
    if type(value) is not kind:
        raise MalformedError(f"{key} cannot be {quoted(str(value))}")
    return value

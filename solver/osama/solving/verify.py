"""Check results with the plain rules, which share no code with the search.

A replay shows that a line is legal, but not that none is better. So the search is asked for a better one, and
whatever it offers is replayed too: the search can overlook a false record, but cannot condemn a true one.
"""

import json
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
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
from osama.errors import IllegalError, LimitError, MalformedError, OsamaError, Place
from osama.game.cards import spell, values_of
from osama.game.detours import count_detours
from osama.game.lines import Line
from osama.game.position import Position
from osama.game.proof import can_leave_fewer
from osama.game.rules import STANDARD, Rules
from osama.game.words import quoted
from osama.solving.budget import Budget
from osama.solving.fields import steps_of
from osama.solving.replaying import are_plain_wins
from osama.solving.solver import best_line, solve

_SECONDS_TO_START_WORKERS = 0.5
_RECORDS_A_CHUNK, _PROOFS_A_CHUNK = 500, 8
T = TypeVar("T", str, int, bool)


class VerdictKind(StrEnum):
    """What a record turned out to be."""

    WIN = "win"
    NO_WIN = "no win"
    UNREAD = "unread"  # the record of a deal that `solve` could not read
    WRONG = "wrong"


class Verdict(NamedTuple):
    """What a check showed about the record at a place in a file."""

    place: str
    outcome: VerdictKind
    problem: str | None = None


def verify(
    record: Mapping[str, Any], rules: Rules | None = None, *, prove: bool = False, budget: Budget | None = None
) -> bool:
    """Check a record, and say whether its first pass wins. Raises an OsamaError at the first thing wrong.

    A replay proves a win. A loss or a grade is searched again, and is wrong if that finds a better line. To
    `prove` a loss without the search, the plain rules try every line. A record that names its variant is
    checked under that.
    """
    if "targets" in record:
        rules = Rules.parse(_field(record, "targets", str), _field(record, "jokers", bool))
    rules = rules or STANDARD
    start = Position.start(whole_deck(parse_cards(_field(record, "deal", str)), rules), rules)
    line = Line.parse(_field(record, "line", str) if "line" in record else "")
    end = _play(start, line)
    _expect(record, "winnable", end.is_won)
    _expect(record, "cards_left", len(end.cards))
    if prove and not end.is_won and can_leave_fewer(values_of(start.cards), len(end.cards), rules):
        raise IllegalError(f"another line leaves fewer than {len(end.cards)} safe cards")
    _refuse_if_beaten(start, len(end.cards), budget)
    if record.get("detours") is not None or (end.is_won and "detours" in record):
        _verify_grade(record, start, line, budget)
    _expect_steps(record, "steps", lambda: steps_of(start, line, mark_detours=record.get("detours") is not None))
    if "game_line" in record:
        _verify_game(record, start, budget)
    return end.is_won


def verify_file(
    source: Source,
    rules: Rules | None = None,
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
            for verdicts in _verdicts_by_chunk(label(source), chunks, rules, prove, jobs):
                yield from verdicts
                done += len(verdicts)
                if watch:
                    watch(Advance(done, min(1, done / total) if total else None, ()))
        except (MalformedError, LimitError) as error:
            raise error.at(Place(label(source))) from None
    if not done:
        raise MalformedError(f"{label(source)}: there are no records in it")


def _count_lines(file: Source) -> int:
    with opened(file) as stream:
        return sum(block.count("\n") for block in decoded(stream))


def _verdicts_by_chunk(
    name: str, chunks: Iterable[list[tuple[int, Any]]], rules: Rules | None, prove: bool, jobs: int | None
) -> Iterator[list[Verdict]]:
    """Plain wins are replayed here, which is quicker than sending them. Workers get the rest, if there are many."""
    sent: deque[list[Verdict | None]] = deque()

    def the_rest() -> Iterator[list[tuple[int, Any]]]:
        for chunk in chunks:
            wins = list(zip(chunk, are_plain_wins([record for _, record in chunk], rules or STANDARD), strict=True))
            sent.append([Verdict(f"{name} line {at}", VerdictKind.WIN) if is_win else None for (at, _), is_win in wins])
            yield [each for each, is_win in wins if not is_win]

    def checked(rest: Iterator[list[tuple[int, Any]]]) -> Iterator[list[Verdict]]:
        check, seconds = partial(_verdicts, name, rules, prove), 0.0
        while seconds < _SECONDS_TO_START_WORKERS and not prove and (records := next(rest, None)) is not None:
            began, verdicts = time.monotonic(), check(records)
            seconds += time.monotonic() - began
            yield verdicts
        yield from in_order(check, rest, jobs, processes=True)

    for others in map(iter, checked(the_rest())):
        yield [verdict or next(others) for verdict in sent.popleft()]


def _verdicts(name: str, rules: Rules | None, prove: bool, records: list[tuple[int, Any]]) -> list[Verdict]:
    return [_verdict(f"{name} line {number}", record, rules, prove) for number, record in records]


def _verdict(place: str, record: Any, rules: Rules | None, prove: bool) -> Verdict:
    if not isinstance(record, dict):
        return Verdict(
            place, VerdictKind.WRONG, str(record) if isinstance(record, OsamaError) else "this is not a record"
        )
    if "error" in record and "deal" not in record:
        return Verdict(place, VerdictKind.UNREAD)
    try:
        return Verdict(place, VerdictKind.WIN if verify(record, rules, prove=prove) else VerdictKind.NO_WIN)
    except OsamaError as error:
        return Verdict(place, VerdictKind.WRONG, str(error))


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


def _refuse_if_beaten(start: Position, cards_left: int, budget: Budget | None) -> None:
    """Raise IllegalError if some line of this pass leaves fewer safe cards."""
    if cards_left == start.rules.goal:
        return
    line = best_line(start, budget=budget) or Line()
    end = _play(start, line)
    if len(end.cards) < cards_left:
        does_better = "wins" if end.is_won else f"leaves {len(end.cards)} safe cards, and not {cards_left}"
        raise IllegalError(f"another line {does_better}: {line}")


def _verify_grade(record: Mapping[str, Any], start: Position, line: Line, budget: Budget | None) -> None:
    claimed = count_detours(start, line)
    _expect(record, "detours", claimed)
    if claimed == 0:
        return
    easiest = solve(start.cards, start.rules, grade=True, budget=budget).line
    if easiest != line and _play(start, easiest).is_won and count_detours(start, easiest) < claimed:
        raise IllegalError(f"another line wins with fewer detours than {claimed}: {easiest}")


def _verify_game(record: Mapping[str, Any], start: Position, budget: Budget | None) -> None:
    """A record does not say how other end states would have been reshuffled, so each pass is judged by itself."""
    lines = _field(record, "game_line", str).split("|")
    reshuffles = record.get("reshuffles", [])
    reshuffles = reshuffles.split("|") if isinstance(reshuffles, str) else reshuffles
    if not isinstance(reshuffles, list) or len(reshuffles) != len(lines) - 1:
        raise MalformedError(f"{len(lines)} passes need {len(lines) - 1} reshuffles")
    end, rules, passes = start, start.rules, []
    for number, (text, line) in enumerate(zip([spell(start.cards), *reshuffles], lines, strict=True), 1):
        try:
            stock = parse_cards(str(text))
            if sorted(stock) != sorted(end.cards):
                raise IllegalError("its stock is not the cards that were left")
            start = Position.start(stock, rules)
            end = _play(start, Line.parse(line))
            passes.append((start, Line.parse(line)))
            # An earlier pass may leave more cards for the sake of a better shuffle, but may not pass over a win.
            _refuse_if_beaten(start, len(end.cards) if number == len(lines) else rules.goal + 3, budget)
        except OsamaError as error:
            raise type(error)(f"pass {number}: {error}") from None
    _expect(record, "won", end.is_won)
    _expect(record, "passes", len(lines))
    _expect(record, "game_cards_left", len(end.cards))
    _expect_steps(record, "game_steps", lambda: [steps_of(*each) for each in passes])


def _play(start: Position, line: Line) -> Position:
    end = start.play(line)
    if not end.is_safe:
        fatal = next(number for number, (_, _, after) in enumerate(start.walk(line)) if not after.is_safe)
        raise IllegalError(f"step {fatal + 1} ({line[fatal]}) is fatal: the cards left can never be played out")
    return end


def _expect(record: Mapping[str, Any], key: str, found: T) -> None:
    if (claimed := _field(record, key, type(found))) != found:
        raise IllegalError(f"{key} is {claimed}, but the replay gives {found}".lower())


def _expect_steps(record: Mapping[str, Any], key: str, find: Callable[[], list[Any]]) -> None:
    """If the record has these steps, they must be those of its line. CSV holds them as JSON."""
    if key in record and record[key] not in (steps := find(), json.dumps(steps)):
        raise IllegalError(f"its {key} are not those of its line")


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

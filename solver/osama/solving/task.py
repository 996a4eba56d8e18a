"""Solve many deals."""

import gzip
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, Unpack, get_args

import numpy as np
from numpy.typing import NDArray

from osama.batch.bulk import BULK_FORMATS
from osama.batch.records import Format, Record, as_text, for_people, is_gzip, record_of
from osama.batch.runner import CountingTask, Output, RunOptions, run
from osama.batch.stats import Rate, histogram
from osama.deals.batches import Batch
from osama.deals.codes import values_in
from osama.deals.deal import Deal
from osama.deals.listed import DealsLike, as_deals
from osama.errors import MalformedError
from osama.game.defaults import SEED
from osama.game.lines import Line
from osama.game.position import Position
from osama.game.rules import OPENING, Rules
from osama.solving import readable
from osama.solving.budget import Budget
from osama.solving.fields import Asked, SolveRecord, steps_of
from osama.solving.grading import UNGRADED, grade_rows
from osama.solving.passes import solve_game
from osama.solving.solver import Searcher, decode_line
from osama.solving.summary import Summary
from osama.solving.templates import MOST_PASSED_OVER, Found, bulk_text

Only = Literal["winnable", "unwinnable", "errors"]
"""The kinds of record that `solve_all` can keep to."""


def solve_all(
    deals: DealsLike,
    output: Output = None,
    *,
    rules: Rules | None = None,
    passes: int | None = None,
    seed: int = SEED,
    grade: bool = False,
    steps: bool = False,
    only: Only | None = None,
    **options: Unpack[RunOptions],
) -> Summary:
    """Solve every deal, writing a record for each to `output`, in order, or `only` those of one kind.

    With `passes`, each record also holds the whole game as `solve_game` plays it. With `grade` it has the deal's
    fewest `detours`, and a line that needs no more. With `steps` it has the cards that each move takes. The bytes
    written do not depend on the number of workers, nor on whether the run was resumed.
    """
    if only not in (None, *get_args(Only)):
        raise MalformedError(f"only may be {', '.join(get_args(Only))}")
    deals = as_deals(deals, rules)
    names_files = deals.has_several_files and not (options.get("resume") and _began_without_files(output))
    task = _Solve(Asked(deals.rules, passes, grade, steps, names_files), seed, only)
    progress = run(task, deals, output, **options)
    left, won_in, detours = (dict(sorted(counts.items())) for counts in progress.tally)
    return Summary(Rate(left.get(deals.rules.goal, 0), progress.read), progress.unread, left, won_in, passes, detours)


def solve_records(
    deals: DealsLike,
    *,
    rules: Rules | None = None,
    passes: int | None = None,
    seed: int = SEED,
    grade: bool = False,
    steps: bool = False,
    budget: Budget | None = None,
) -> Iterator[SolveRecord]:
    """The records that `solve_all` writes, as dictionaries."""
    deals = as_deals(deals, rules)
    task = _Solve(Asked(deals.rules, passes, grade, steps, deals.has_several_files), seed, budget=budget)
    for chunk in deals.chunks(task.chunk_size(remote=False)):
        lines = task.work(chunk.load(), "jsonl")[0].splitlines()  # which is quicker than making each in Python
        yield from json.loads(b"[%s]" % b",".join(lines))


def _began_without_files(output: Output) -> bool:
    """Version 1 of the records did not name their files, and a file that it began is finished as it would."""
    if not (isinstance(output, str | os.PathLike) and os.path.isfile(output)):
        return False
    with suppress(OSError, EOFError), (gzip.open if is_gzip(Path(output)) else open)(output, "rb") as file:
        first = file.readline(1 << 16)
        return first.endswith(b"\n") and not re.search(rb', "file": "|,file\n', first)
    return False


class _Tally(NamedTuple):
    cards_left: Counter[int]
    won_in: Counter[int]
    detours: Counter[int]


@dataclass(frozen=True)
class _Solve(CountingTask[_Tally]):
    asked: Asked
    seed: int
    only: Only | None = None
    budget: Budget | None = None

    @property
    def columns(self) -> Sequence[str]:  # type: ignore[override]
        return self.asked.columns

    def options(self) -> dict[str, Any]:
        asked = self.asked
        return {
            "command": "solve",
            "passes": asked.passes,
            "seed": self.seed if asked.passes else None,
            "grade": asked.grade or None,
            "steps": asked.steps or None,
            "only": self.only,
        }

    def chunk_size(self, remote: bool) -> int:
        """A plain solve is so quick that the work round a small chunk would show."""
        is_plain = not (remote or self.asked.passes or self.asked.grade or self.asked.steps)
        return 8192 if is_plain else super().chunk_size(remote)

    def new_tally(self) -> _Tally:
        return _Tally(Counter(), Counter(), Counter())

    def header(self, format: Format) -> str:
        if format == "table":
            return readable.table_header(bool(self.asked.passes), self.asked.grade)
        return super().header(format)

    def search(self, batch: Batch) -> Found:
        decks = values_in(batch.decks)
        lines, lengths = Searcher(batch.rules, budget=self.budget).lines(decks, OPENING)
        if self.asked.grade:
            return Found(lines, lengths, grade_rows(decks, lines, lengths, batch.rules, budget=self.budget))
        return Found(lines, lengths, np.full(len(decks), UNGRADED))

    def work(self, batch: Batch, format: Format | None) -> tuple[bytes, _Tally]:
        found, size = self.search(batch), len(batch.rules.deck)
        is_read, is_won = found.lengths >= 0, found.lengths == size // 3
        kinds = {"winnable": is_won, "unwinnable": is_read & ~is_won, "errors": ~is_read}
        is_wanted = kinds[self.only] if self.only else np.ones(len(batch), bool)
        tally = _Tally(
            cards_left=histogram(size - 3 * found.lengths[is_read]),
            won_in=+Counter({1: int(is_won.sum()) if self.asked.passes else 0}),
            detours=histogram(found.detours[found.detours != UNGRADED]),
        )

        # Python makes the records that the bulk writer has no template for, and those of games that go on.
        in_bulk = format in BULK_FORMATS
        needs_record = ~is_won if self.asked.passes else found.lengths <= 0
        if self.asked.steps:
            needs_record = needs_record | (found.detours > MOST_PASSED_OVER)
        if format and not in_bulk:
            needs_record = needs_record | is_wanted
        text = []
        for start, stop, file in batch.by_file():
            file = file if self.asked.names_files else None
            records = {row: self.record(batch, found, row, file) for row in _rows(needs_record, start, stop)}
            tally.won_in.update(each["passes"] for each in records.values() if each.get("won") and not each["winnable"])
            if format and in_bulk:
                texts = {row - start: self._text([record], format) for row, record in records.items()}
                texts |= {row - start: "" for row in _rows(~is_wanted, start, stop)}
                text.append(
                    bulk_text(batch.part(start, stop), found.part(start, stop), self.asked, format, texts, file)
                )
            elif format:
                text.append(self._text([record for row, record in records.items() if is_wanted[row]], format).encode())
        return b"".join(text), tally

    def record(self, batch: Batch, found: Found, row: int, file: str | None) -> Record:
        deal, index, findings = batch.deal(row), batch.first + row, {}
        if isinstance(deal, Deal):
            line = decode_line(found.lines[row, : found.lengths[row]])
            findings = self._findings(deal, index, line, int(found.detours[row]))
        return record_of(index, deal, findings) | ({"file": file} if file else {})

    def _findings(self, deal: Deal, index: int, line: Line, detours: int) -> Record:
        asked, left = self.asked, len(deal.cards) - 3 * len(line)
        winnable = left == deal.rules.goal
        findings = asked.first_pass(str(deal), winnable, left, str(line), detours)
        passes = [(deal.cards, line)]
        if asked.passes and not winnable:
            game = solve_game(deal, asked.passes, self.seed, index=index, budget=self.budget)
            findings |= asked.whole_game(game)
            passes = list(zip(game.stocks, game.lines, strict=True))
        if asked.steps:
            findings["steps"] = steps_of(Position.start(deal), line, mark_detours=asked.grade and winnable)
        if asked.steps and asked.passes:
            findings["game_steps"] = [steps_of(Position.start(stock, deal.rules), each) for stock, each in passes]
        return findings

    def _text(self, records: list[Record], format: Format) -> str:
        if format in ("jsonl", "csv"):
            return as_text(records, format, self.columns)
        return for_people(records, format, readable.table_row, partial(readable.steps, rules=self.asked.rules))


def _rows(flags: NDArray[np.bool_], start: int, stop: int) -> list[int]:
    return (start + np.flatnonzero(flags[start:stop])).tolist()

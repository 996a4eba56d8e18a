"""Solve many deals."""

import gzip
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

from osama.batch.records import Format, Record, as_text, for_people, is_gzip, record_of, variant_fields
from osama.batch.runner import CountingTask, Output, RunOptions, run
from osama.batch.stats import Rate, histogram
from osama.deals.batches import Batch
from osama.deals.codes import values_in
from osama.deals.deal import Deal
from osama.deals.listed import DealsLike, as_deals
from osama.errors import MalformedError
from osama.game.cards import spell
from osama.game.defaults import SEED
from osama.game.rules import OPENING, Rules
from osama.solving import readable
from osama.solving.budget import Budget
from osama.solving.bulk import Found, bulk_text
from osama.solving.grading import UNGRADED, grade_rows
from osama.solving.passes import solve_game
from osama.solving.solver import Searcher, decode_line
from osama.solving.summary import Summary

Only = Literal["winnable", "unwinnable", "errors"]


def solve_all(
    deals: DealsLike,
    output: Output = None,
    *,
    rules: Rules | None = None,
    passes: int | None = None,
    seed: int = SEED,
    grade: bool = False,
    only: Only | None = None,
    **options: Unpack[RunOptions],
) -> Summary:
    """Solve every deal, writing a record for each to `output`, in order, or `only` those of one kind.

    With `passes`, each record also holds the whole game as `solve_game` plays it. With `grade` it has the deal's
    fewest `detours`, and a line that needs no more. The bytes written do not depend on the number of workers,
    nor on whether the run was resumed.
    """
    if only not in (None, *get_args(Only)):
        raise MalformedError(f"only may be {', '.join(get_args(Only))}")
    deals = as_deals(deals, rules)
    names_files = deals.has_several_files and not (options.get("resume") and _began_without_files(output))
    progress = run(_Solve(deals.rules, passes, seed, grade, only, names_files), deals, output, **options)
    left, won_in, detours = (dict(sorted(counts.items())) for counts in progress.tally)
    return Summary(Rate(left.get(deals.rules.goal, 0), progress.read), progress.unread, left, won_in, passes, detours)


def solve_records(
    deals: DealsLike,
    *,
    rules: Rules | None = None,
    passes: int | None = None,
    seed: int = SEED,
    grade: bool = False,
    budget: Budget | None = None,
) -> Iterator[Record]:
    """The records that `solve_all` writes, as dictionaries."""
    deals = as_deals(deals, rules)
    task = _Solve(deals.rules, passes, seed, grade, None, deals.has_several_files, budget)
    for chunk in deals.chunks(task.chunk_size(remote=False)):
        found = task.search(batch := chunk.load())
        for start, stop, file in batch.by_file():
            yield from (task.record(batch, found, row, file) for row in range(start, stop))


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
    rules: Rules
    passes: int | None
    seed: int
    grade: bool
    only: Only | None
    names_files: bool
    budget: Budget | None = None

    def options(self) -> dict[str, Any]:
        seed = self.seed if self.passes else None
        return {"command": "solve", "passes": self.passes, "seed": seed, "grade": self.grade or None, "only": self.only}

    def chunk_size(self, remote: bool) -> int:
        is_quick = not (remote or self.passes or self.grade)  # so quick that the work round a chunk would show
        return 8192 if is_quick else super().chunk_size(remote)

    def new_tally(self) -> _Tally:
        return _Tally(Counter(), Counter(), Counter())

    def header(self, format: Format) -> str:
        if format == "table":
            return readable.table_header(bool(self.passes), self.grade)
        return super().header(format)

    def work(self, batch: Batch, format: Format | None) -> tuple[bytes, _Tally]:
        found, size = self.search(batch), len(self.rules.deck)
        is_read, is_won = found.lengths >= 0, found.lengths == size // 3
        kinds = {"winnable": is_won, "unwinnable": is_read & ~is_won, "errors": ~is_read}
        is_wanted = kinds[self.only] if self.only else np.ones(len(batch), bool)
        graded = found.detours[found.detours != UNGRADED]
        in_one_pass = +Counter({1: int(is_won.sum()) if self.passes else 0})
        tally = _Tally(histogram(size - 3 * found.lengths[is_read]), in_one_pass, histogram(graded))
        # The bulk writer has templates for all but unread deals, and whole games of more than one pass.
        in_bulk = format in ("jsonl", "csv")
        is_unusual = ~is_won if self.passes else ~is_read
        needs_record = is_unusual if in_bulk or format is None else is_unusual | is_wanted
        text = []
        for start, stop, file in batch.by_file():
            file = file if self.names_files else None
            records = {row: self.record(batch, found, row, file) for row in _rows(needs_record, start, stop)}
            tally.won_in.update(each["passes"] for each in records.values() if each.get("won") and not each["winnable"])
            if format and in_bulk:
                texts = {row - start: self._text([record], format) for row, record in records.items()}
                texts |= {row - start: "" for row in _rows(~is_wanted, start, stop)}
                part = batch.part(start, stop), Found(*(array[start:stop] for array in found))  # type: ignore[arg-type]
                text.append(bulk_text(*part, format, self._specimen, texts, file))
            elif format:
                text.append(self._text([record for row, record in records.items() if is_wanted[row]], format).encode())
        return b"".join(text), tally

    def search(self, batch: Batch) -> Found:
        decks = values_in(batch.decks)
        lines, lengths = Searcher(self.rules, budget=self.budget).lines(decks, OPENING)
        detours = (
            grade_rows(decks, lines, lengths, self.rules, budget=self.budget)
            if self.grade
            else np.full(len(decks), UNGRADED)
        )
        return Found(lines, lengths, detours)

    def record(self, batch: Batch, found: Found, row: int, file: str | None) -> Record:
        deal, index, findings = batch.deal(row), batch.first + row, {}
        if isinstance(deal, Deal):
            line = decode_line(found.lines[row, : found.lengths[row]])
            left = len(deal.cards) - 3 * len(line)
            findings = self._findings(str(deal), left == self.rules.goal, left, str(line), int(found.detours[row]))
            if self.passes and not findings["winnable"]:
                game = solve_game(deal, self.passes, self.seed, index=index, budget=self.budget)
                later = [*map(spell, game.stocks[1:])]
                findings |= _whole_game(game.won, len(game.left), " | ".join(map(str, game.lines)), later)
        return record_of(index, deal, findings) | ({"file": file} if file else {})

    def _findings(self, deal: str, winnable: bool, cards_left: int, line: str, detours: int) -> Record:
        """A record's fields, as they are if the game ends with the first pass."""
        fields = {"deal": deal, "winnable": winnable, "cards_left": cards_left, "line": line}
        fields |= {"detours": detours if winnable else None} if self.grade else {}
        return fields | variant_fields(self.rules) | (_whole_game(True, cards_left, line, []) if self.passes else {})

    def _specimen(self, format: Format, fields: Record, winnable: bool) -> str:
        findings = self._findings(fields["deal"], winnable, fields["cards_left"], fields["line"], fields["detours"])
        record = record_of(fields["index"], Deal((), name=fields["name"]), findings)
        return self._text([record | ({"file": fields["file"]} if fields["file"] else {})], format)

    @property
    def columns(self) -> Sequence[str]:  # type: ignore[override]
        return ["index", *self._findings("", True, 0, "", 0), "name", "error", *(["file"] if self.names_files else [])]

    def _text(self, records: list[Record], format: Format) -> str:
        if format in ("jsonl", "csv"):
            return as_text(records, format, self.columns)
        return for_people(records, format, readable.table_row, partial(readable.steps, rules=self.rules))


def _rows(flags: NDArray[np.bool_], start: int, stop: int) -> list[int]:
    return (start + np.flatnonzero(flags[start:stop])).tolist()


def _whole_game(won: bool, left: int, line: str, reshuffles: list[str]) -> Record:
    passes = 1 + len(reshuffles)
    return {"won": won, "passes": passes, "game_cards_left": left, "game_line": line, "reshuffles": reshuffles}

"""Solve many deals."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from osama.batch.records import Format, Record, as_text, for_people, header_for, record_of, variant_fields
from osama.batch.runner import CountingTask, Output, RunOptions, run
from osama.batch.stats import Rate, histogram
from osama.deals.batches import Batch
from osama.deals.codes import values_in
from osama.deals.deal import Deal
from osama.deals.listed import DealsLike, as_deals
from osama.game.cards import spell
from osama.game.defaults import SEED
from osama.game.lines import join_passes
from osama.game.rules import OPENING, Rules
from osama.game.words import WINNABLE, counted
from osama.solving import readable
from osama.solving.bulk import Found, bulk_text
from osama.solving.passes import solve_game
from osama.solving.solver import Searcher, decode_line


@dataclass(frozen=True)
class Summary:
    """The counts from a batch of deals."""

    winnable: Rate
    unread: int
    cards_left: dict[int, int]  # deals by the fewest safe cards that the first pass can leave
    won_in: dict[int, int]  # whole games by the passes that they took; empty unless asked for
    passes: int | None  # the most that a whole game was allowed

    def sentences(self) -> list[str]:
        """The counts in words."""
        rate, lines = self.winnable, []
        if rate.trials:
            lines.append(f"Winnable: {rate.hits:,} of {counted(rate.trials, 'deal')}, {rate.with_interval()}.")
        if self.passes and rate.trials:
            games = [f"{count:,} won in {counted(number, 'pass')}" for number, count in self.won_in.items()]
            if unwon := rate.trials - sum(self.won_in.values()):
                games.append(f"{unwon:,} not won in {counted(self.passes, 'pass')}")
            lines.append(f"Whole games: {', '.join(games)}.")
        if self.unread:
            lines.append(f"{counted(self.unread, 'deal')} could not be read.")
        return [*lines, WINNABLE] if rate.trials else lines


def solve_all(
    deals: DealsLike,
    output: Output = None,
    *,
    passes: int | None = None,
    seed: int = SEED,
    **options: Unpack[RunOptions],
) -> Summary:
    """Solve every deal, writing a record for each to `output`, in order.

    With `passes`, each record also holds the whole game as `solve_game` plays it. The bytes written do
    not depend on the number of workers, nor on whether the run was resumed.
    """
    deals = as_deals(deals)
    progress = run(_Solve(deals.rules, passes, seed), deals, output, **options)
    left, won_in = (dict(sorted(counts.items())) for counts in progress.tally)
    return Summary(Rate(left.get(deals.rules.goal, 0), progress.read), progress.unread, left, won_in, passes)


def solve_records(deals: DealsLike, *, passes: int | None = None, seed: int = SEED) -> Iterator[Record]:
    """The records that `solve_all` writes, as dictionaries."""
    deals = as_deals(deals)
    task = _Solve(deals.rules, passes, seed)
    for chunk in deals.chunks(task.chunk_size(remote=False)):
        batch = chunk.load()
        yield from (record for _, record in task.records(batch, task.search(batch), range(len(batch))))


class _Tally(NamedTuple):
    cards_left: Counter[int]
    won_in: Counter[int]


@dataclass(frozen=True)
class _Solve(CountingTask[_Tally]):
    rules: Rules
    passes: int | None
    seed: int

    def options(self) -> dict[str, Any]:
        return {"command": "solve", "passes": self.passes, "seed": self.seed if self.passes else None}

    def new_tally(self) -> _Tally:
        return _Tally(Counter(), Counter())

    def header(self, format: Format) -> str:
        return readable.table_header(bool(self.passes)) if format == "table" else header_for(format, self._columns())

    def work(self, batch: Batch, format: Format | None) -> tuple[bytes, _Tally]:
        found, size = self.search(batch), len(self.rules.deck)
        tally = _Tally(histogram(size - 3 * found.lengths[found.lengths >= 0]), Counter())
        # The bulk writer has templates for all but unread deals, and whole games of more than one pass.
        is_usual = (found.lengths == size // 3) if self.passes else (found.lengths >= 0)
        in_bulk = format in ("jsonl", "csv", None)
        records = dict(self.records(batch, found, np.flatnonzero(~is_usual).tolist() if in_bulk else range(len(batch))))
        if self.passes:
            tally.won_in.update(record["passes"] for record in records.values() if record.get("won"))
            tally.won_in.update([1] * (len(batch) - len(records)))
        if format is None or not in_bulk:
            return self._text(list(records.values()), format).encode() if format else b"", tally
        texts = {row: self._text([record], format) for row, record in records.items()}
        return bulk_text(batch, found, format, partial(self._specimen, format), texts), tally

    def search(self, batch: Batch) -> Found:
        lines, lengths = Searcher(self.rules).lines(values_in(batch.decks), OPENING)
        return Found(lines, lengths, lengths)

    def records(self, batch: Batch, found: Found, rows: Iterable[int]) -> Iterator[tuple[int, Record]]:
        for row in rows:
            deal, index, findings = batch.deal(row), batch.first + row, {}
            if isinstance(deal, Deal):
                line = decode_line(found.lines[row, : found.lengths[row]])
                left = len(deal.cards) - 3 * len(line)
                findings = self._findings(str(deal), left == self.rules.goal, left, str(line))
                if self.passes and not findings["winnable"]:
                    game = solve_game(deal, self.passes, self.seed, index=index)
                    later = [*map(spell, game.stocks[1:])]
                    findings |= _whole_game(game.won, len(game.left), join_passes(game.lines), later)
            yield row, record_of(index, deal, findings)

    def _findings(self, deal: str, winnable: bool, cards_left: int, line: str) -> Record:
        """A record's fields, as they are if the game ends with the first pass."""
        first_pass = {"deal": deal, "winnable": winnable, "cards_left": cards_left, "line": line}
        return (
            first_pass | variant_fields(self.rules) | (_whole_game(True, cards_left, line, []) if self.passes else {})
        )

    def _specimen(self, format: Format, fields: Record, winnable: bool) -> str:
        findings = self._findings(fields["deal"], winnable, fields["cards_left"], fields["line"])
        return self._text([record_of(fields["index"], Deal((), name=fields["name"]), findings)], format)

    def _columns(self) -> list[str]:
        return ["index", *self._findings("", True, 0, ""), "name", "error"]

    def _text(self, records: list[Record], format: Format) -> str:
        if format in ("jsonl", "csv"):
            return as_text(records, format, self._columns())
        return for_people(records, format, readable.table_row, partial(readable.steps, rules=self.rules))


def _whole_game(won: bool, left: int, line: str, reshuffles: list[str]) -> Record:
    return {
        "won": won,
        "passes": 1 + len(reshuffles),
        "game_cards_left": left,
        "game_line": line,
        "reshuffles": reshuffles,
    }

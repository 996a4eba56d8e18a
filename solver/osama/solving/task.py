"""Solve many deals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Unpack

from osama.batch.records import Format, Record, as_text, for_people, header_for, record_of, variant_fields
from osama.batch.runner import CountingTask, Output, RunOptions, run
from osama.batch.stats import Rate, histogram
from osama.deals.batches import Batch, Deals
from osama.deals.codes import VALUE
from osama.deals.deal import Deal
from osama.engine.kernels import Bytes, Ints
from osama.game.cards import spell
from osama.game.defaults import SEED
from osama.game.lines import join_passes
from osama.game.rules import OPENING, Rules
from osama.game.words import WINNABLE, counted
from osama.solving import readable
from osama.solving.bulk import bulk_text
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
    deals: Deals, output: Output = None, *, passes: int | None = None, seed: int = SEED, **options: Unpack[RunOptions]
) -> Summary:
    """Solve every deal, writing a record for each to `output`, in order.

    With `passes`, each record also holds the whole game as `solve_game` plays it. The bytes written do
    not depend on the number of workers, nor on whether the run was resumed.
    """
    progress = run(_Solve(deals.rules, passes, seed), deals, output, **options)
    left, won_in = (dict(sorted(counts.items())) for counts in progress.tally)
    return Summary(Rate(left.get(deals.rules.goal, 0), progress.read), progress.unread, left, won_in, passes)


def solve_records(deals: Deals, *, passes: int | None = None, seed: int = SEED) -> Iterator[Record]:
    """The records that `solve_all` writes, as dictionaries."""
    task = _Solve(deals.rules, passes, seed)
    for chunk in deals.chunks(task.chunk_size(remote=False)):
        batch = chunk.load()
        yield from task.records(batch, *task.search(batch))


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
        lines, lengths = self.search(batch)
        tally = _Tally(histogram(len(self.rules.deck) - 3 * lengths[lengths >= 0]), Counter())
        if not self.passes:
            if format is None:
                return b"", tally
            if format in ("jsonl", "csv"):
                return bulk_text(batch, lines, lengths, format, partial(self._specimen, format)), tally
        records = list(self.records(batch, lines, lengths))
        tally.won_in.update(record["passes"] for record in records if record.get("won"))
        return self._text(records, format).encode() if format else b"", tally

    def search(self, batch: Batch) -> tuple[Bytes, Ints]:
        return Searcher(self.rules).lines(VALUE.take(batch.decks), OPENING)

    def records(self, batch: Batch, lines: Bytes, lengths: Ints) -> Iterator[Record]:
        for index, deal, steps, length in zip(batch.indexes, batch, lines, lengths.tolist(), strict=True):
            found: Record = {}
            if isinstance(deal, Deal):
                left = len(deal.cards) - 3 * length
                line = str(decode_line(steps[:length]))
                found = self._first_pass(str(deal), left == self.rules.goal, left, line)
                if self.passes:
                    found |= self._whole_game(deal, index, found, self.passes)
            yield record_of(index, deal, found)

    def _first_pass(self, deal: str, winnable: bool, cards_left: int, line: str) -> Record:
        return {"deal": deal, "winnable": winnable, "cards_left": cards_left, "line": line} | variant_fields(self.rules)

    def _whole_game(self, deal: Deal, index: int, first: Record, passes: int) -> Record:
        found: tuple[Any, ...] = True, 1, first["cards_left"], first["line"], []
        if not first["winnable"]:
            game = solve_game(deal, passes, self.seed, index=index)
            found = game.won, len(game.lines), len(game.left), join_passes(game.lines), [*map(spell, game.stocks[1:])]
        return dict(zip(_GAME_FIELDS, found, strict=True))

    def _specimen(self, format: Format, fields: Record) -> str:
        """The text of a record that has these fields, with the variant's and in the right order."""
        if "error" not in fields:
            found = self._first_pass(fields["deal"], fields["winnable"], fields["cards_left"], fields["line"])
            fields = {"index": fields["index"], **found, **fields}
        return self._text([fields], format)

    def _columns(self) -> list[str]:
        return ["index", *self._first_pass("", True, 0, ""), *(_GAME_FIELDS if self.passes else ()), "name", "error"]

    def _text(self, records: list[Record], format: Format) -> str:
        if format in ("jsonl", "csv"):
            return as_text(records, format, self._columns())
        return for_people(records, format, readable.table_row, partial(readable.steps, rules=self.rules))


_GAME_FIELDS = ("won", "passes", "game_cards_left", "game_line", "reshuffles")

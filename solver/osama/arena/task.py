"""A comparison as a task for the batch runner, which gives it output files, progress and `--resume`."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from osama.arena.comparison import Comparison
from osama.arena.counting import Counting, PlayerTally, Tally
from osama.arena.field import Field
from osama.arena.hosting import rounds
from osama.arena.schedule import Schedule, Table
from osama.arena.scorecards import LUCK_STEPS, play_chunk
from osama.arena.terms import Terms
from osama.batch.build_id import build_id
from osama.batch.output import Progress
from osama.batch.records import Format, Record, as_text, record_of
from osama.batch.runner import Crew, Results, Task
from osama.deals.batches import Deals
from osama.game.words import printable


class CompareTask(Task[tuple[Table, Format | None], Tally]):
    """With a `margin`, it is sequential."""

    default_format: Format = "json"

    def __init__(self, field: Field, deals: Deals, terms: Terms, margin: float | None) -> None:
        self._field, players = field, field.players
        self._players, self._deals, self._terms, self._margin = players, deals, terms, margin
        self._schedule = Schedule(field, deals, terms, is_sequential=margin is not None)
        self._counting = Counting(players, terms, anytime=margin is not None)
        self._build = " ".join([build_id(), *(player.sources.release_digest for player in players)])
        luck = ["luck"] if terms.luck else []
        self.columns = ["index", "strategy", "outcome", "passes", "cards_left", *luck, "name", "error"]

    def options(self) -> dict[str, Any]:
        strategies = [[player.name, player.text, player.sources.digest] for player in self._players]
        return {"command": "compare", "strategies": strategies, **self._terms.options(), "margin": self._margin}

    def inputs(self) -> list[Path]:
        return [path for player in self._players for path in player.sources.named]

    def new_tally(self) -> Tally:
        return Tally({place: PlayerTally() for place in range(len(self._players))})

    def change_since(self, tally: Tally) -> str | None:
        """A file that a strategy read must be as it was. Another release may play alike, so that is tried."""
        for own in tally.players.values():
            if path := own.inputs.changed():
                return f"{printable(path)} has changed"
        if tally.build in ("", self._build):
            return None
        batch = next(self._deals.chunks(tally.first_size, tally.first_game - self._deals.first_index)).load()
        for place, player in enumerate(self._players):
            own = tally.players[place]
            self._field.load(player)
            if not own.retired and play_chunk(player, self._terms, batch).trace != own.trace:
                return f"{printable(player.name)} now plays differently"
        return None

    def results(
        self, deals: Deals, progress: Progress[Tally], format: Format | None, crew: Crew
    ) -> Results[tuple[Table, Format | None]]:
        with closing(self._schedule.tables(progress.done, progress.tally.retired, crew)) as tables:
            for table in tables:
                yield table.size, table.errors, (table, format)

    def collect(self, result: tuple[Table, Format | None], tally: Tally) -> bytes:
        table, format = result
        table.cards = {place: table.cards[place] for place in sorted(table.cards.keys() - tally.retired)}
        if table.cards and not tally.build:
            tally.first_game, tally.first_size, tally.build = table.deals.first, table.size, self._build
        self._counting.add(table, tally)
        if format not in ("jsonl", "csv"):
            return b""
        records = sorted(self._records(table), key=lambda record: record["index"])
        return as_text(records, format, self.columns).encode()

    def has_seen_enough(self, progress: Progress[Tally]) -> bool:
        return self._margin is not None and progress.read > 0 and not self.comparison(progress).needs_more_games

    def footer(self, progress: Progress[Tally], format: Format) -> str:
        return json.dumps(self.comparison(progress).as_json()) + "\n" if format == "json" else ""

    def comparison(self, progress: Progress[Tally]) -> Comparison:
        terms = self._terms
        result = Comparison(
            games=progress.read,
            seed=terms.seed,
            rules=terms.rules,
            max_passes=terms.max_passes,
            unread=progress.unread,
            standings=self._counting.standings(progress.tally),
            differences=(),
            margin=self._margin,
            luck=terms.luck,
            is_contest=self._field.is_contest,
            absentees=tuple(self._field.absentees),
            passed_over=tuple(self._field.passed_over),
            has_ledger=bool(self._field.accounts),
        )
        places = {player.name: place for place, player in enumerate(self._players)}
        ranked = [places[each.name] for each in result.by_rates]
        return replace(result, differences=self._counting.differences(progress.tally, ranked))

    def _records(self, table: Table) -> Iterator[Record]:
        batch = table.deals.load()
        yield from (record_of(batch.first + row, batch.deal(row), {}) for row in batch.errors)
        for place, card in table.cards.items():
            player = self._players[place]
            for index, (outcome, passes, left, _, luck) in zip(table.games.tolist(), card.games.tolist(), strict=False):
                record = {
                    "index": index,
                    "strategy": player.name,
                    "outcome": rounds.OUTCOMES[outcome],
                    "passes": passes,
                    "cards_left": None if outcome == rounds.ERROR else left,
                }
                if self._terms.luck:
                    record["luck"] = luck / LUCK_STEPS if self._terms.adjusts(player) else None
                if name := batch.name(index - batch.first):
                    record["name"] = name
                yield record

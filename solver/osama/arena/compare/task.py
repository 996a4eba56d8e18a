"""A comparison as a task for the batch runner, which gives it output files, progress and `--resume`."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.counting import Counting, FieldTally, PlayerTally
from osama.arena.compare.field import Field
from osama.arena.compare.ledger import Ledger
from osama.arena.compare.schedule import ChunkResults, Schedule, Waiting
from osama.arena.compare.standings import Absentee
from osama.arena.entries.folder import Author
from osama.arena.hosting.loaded import on_failed_cells
from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import ERROR, NOT_LOADED, OUTCOMES
from osama.arena.luck import LUCK_STEPS
from osama.arena.plugins.fingerprint import installation
from osama.arena.resuming import files_read_by, identity, plays_as_before
from osama.arena.terms import Terms
from osama.batch.output import Note, Progress
from osama.batch.records import Format, Record, as_text, record_of
from osama.batch.runner import Results, Task, Workers
from osama.deals.batches import Deals
from osama.errors import StrategyError
from osama.game.words import printable


class CompareTask(Task[tuple[ChunkResults, Format | None], FieldTally]):
    """With a `margin`, it is sequential. `sees` is the most cards that a ranked entry may see."""

    default_format: Format = "json"

    def __init__(
        self,
        field: Field,
        deals: Deals,
        terms: Terms,
        margin: float | None = None,
        ledger: Ledger | None = None,
        sees: int = 0,
        waiting: Callable[[Waiting], None] | None = None,
    ) -> None:
        self._field, self._players, self._deals, self._terms = field, field.players, deals, terms
        self._margin, self._ledger, self._sees = margin, ledger, sees
        self._schedule = Schedule(field, deals, terms, ledger, margin is not None, waiting)
        self._counting = Counting(field.players, terms, anytime=margin is not None, is_contest=field.is_contest)
        luck = ["luck"] if terms.luck else []
        self.columns = ["index", "strategy", "outcome", "passes", "cards_left", *luck, "name", "error"]

    def options(self) -> dict[str, Any]:
        strategies = [[player.name, player.text, identity(player)] for player in self._players]
        options = {**self._terms.options(), "margin": self._margin, "sees": self._sees or None}
        return {"command": "compare", "strategies": strategies, **options}

    def inputs(self) -> list[Path]:
        return [path for player in self._players for path in files_read_by(player)]

    def new_tally(self) -> FieldTally:
        field, choices = self._field, "" if self._field.is_contest else None
        sees = (0 if player.name in field.from_folders else player.sees for player in self._players)
        tallies = (PlayerTally(cards, choices=choices) for cards in sees)
        return FieldTally(dict(enumerate(tallies)), installation=installation())

    def upgraded(self, note: Note) -> Note:
        """Its strategies were known by other hashes, so it starts again, and the file is checked as it goes."""
        return Note(note.version, {key: value for key, value in note.run.items() if key != "strategies"}, None)

    def change_since(self, tally: FieldTally) -> str | None:
        if not tally.first_size:
            return None
        first = next(self._deals.chunks(tally.first_size, tally.first_game - self._deals.first_index))
        chunk = self._terms.chunk(first.load())
        for place, player in enumerate(self._players):
            if not plays_as_before(player, chunk, tally.players[place].trace, tally.installation):
                return f"{printable(player.name)} now plays differently"
        return None

    def results(
        self, deals: Deals, progress: Progress[FieldTally], format: Format | None, workers: Workers
    ) -> Results[tuple[ChunkResults, Format | None]]:
        for place, player in enumerate(self._players if progress.done else ()):
            self._field.prints.resume(player.name, progress.tally.players[place].log_size)
        with closing(self._schedule.results(progress.done, progress.tally.out, workers)) as chunks:
            for results in chunks:
                yield results.size, results.errors, (results, format)

    def collect(self, result: tuple[ChunkResults, Format | None], tally: FieldTally) -> bytes:
        results, format = result
        if results.scorecards and not tally.first_size:
            tally.first_game, tally.first_size = results.deals.first, results.size
            self._take_the_register(results, tally)
        places = sorted(results.scorecards.keys() - tally.out)
        results.scorecards = {place: results.scorecards[place] for place in places}
        self._counting.add(results, tally)
        if format not in ("jsonl", "csv"):
            return b""
        records = sorted(self._records(results), key=lambda record: record["index"])
        return as_text(records, format, self.columns).encode()

    def has_seen_enough(self, progress: Progress[FieldTally]) -> bool:
        return self._margin is not None and progress.read > 0 and not self.comparison(progress).needs_more_games

    def footer(self, progress: Progress[FieldTally], format: Format) -> str:
        return json.dumps(self.comparison(progress).as_json()) + "\n" if format == "json" else ""

    def comparison(self, progress: Progress[FieldTally]) -> Comparison:
        terms, ledger, authors = self._terms, self._ledger, self._authors(progress.tally)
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
            absentees=self._absentees(progress.tally),
            sees=self._sees,
            authors=authors,
            built_ins={player.name: _public_name(player) for player in self._players if player.plugin.is_built_in},
            not_entered=tuple(self._field.passed_over),
            alike=tuple(group for group in self._counting.alike(progress.tally) if authors.keys() & group),
            entries={player.name: player.plugin for player in self._players if player.plugin.entry},
            time_limit=terms.time_limit,
            has_ledger=ledger is not None,
            not_kept=tuple(player.name for player in self._players if ledger and not ledger.keeps(player)),
        )
        places = {player.name: place for place, player in enumerate(self._players)}
        in_order = [places[each.name] for each in result.by_rates]
        apart = {each.name for each in result if result.is_contest and result.why_not_ranked(each)}
        ranked = [places[name] for name in result.ranks] if result.is_contest else []
        differences = self._counting.differences(progress.tally, in_order, apart)
        return replace(result, differences=differences, told_apart=self._counting.told_apart(progress.tally, ranked))

    def _take_the_register(self, first: ChunkResults, tally: FieldTally) -> None:
        """One that cannot be loaded for its first chunk is absent. Raises StrategyError if they all are."""
        for place, card in first.scorecards.items():
            if card.stopped == NOT_LOADED:
                tally.players[place].absent = card.faults[0].message
        if len(absentees := self._absentees(tally)) == len(self._players):
            reasons = (f"{printable(each.name)}: {each.reason}" for each in absentees)
            raise StrategyError("\n".join(["no entry could be loaded.", *reasons]))

    def _authors(self, tally: FieldTally) -> dict[str, Author]:
        failed_cells = {self._players[at].name: on_failed_cells(own.failed_cells) for at, own in tally.players.items()}
        return {name: author.with_notes(failed_cells[name]) for name, author in self._field.authors.items()}

    def _absentees(self, tally: FieldTally) -> tuple[Absentee, ...]:
        return tuple(Absentee(self._players[at].name, own.absent) for at, own in tally.players.items() if own.absent)

    def _records(self, results: ChunkResults) -> Iterator[Record]:
        batch = results.deals.load()
        yield from (record_of(batch.first + row, batch.deal(row), {}) for row in batch.errors)
        for place, card in results.scorecards.items():
            games = card.games[["outcome", "passes", "first_left", "luck"]].tolist()
            for index, (outcome, passes, left, luck) in zip(results.games.tolist(), games, strict=False):
                record = {
                    "index": index,
                    "strategy": self._players[place].name,
                    "outcome": OUTCOMES[outcome],
                    "passes": passes,
                    "cards_left": None if outcome == ERROR else left,
                }
                if self._terms.luck:
                    record["luck"] = luck / LUCK_STEPS if self._terms.adjusts(card.sees) else None
                if name := batch.name(index - batch.first):
                    record["name"] = name
                yield record


def _public_name(built_in: Player) -> str:
    """As it was typed, unless that holds a path."""
    plugin = built_in.plugin
    return plugin.spec.target if plugin.named_files() else plugin.name

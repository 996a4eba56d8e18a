"""Compare strategies on the same deals, as a task for the batch runner, which gives it files and `--resume`."""

import json
import logging
import os
import secrets
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.counting import Counting, PlayerTally, RosterTally
from osama.arena.compare.ledger import LEDGER_SUFFIX, Ledger, kept_seed
from osama.arena.compare.roster import Roster, Strategies
from osama.arena.compare.schedule import ChunkResults, Schedule, Waiting
from osama.arena.compare.standings import Absentee
from osama.arena.entries.folder import Author, Folders, with_its_files
from osama.arena.failures import warn_of_failures
from osama.arena.hosting.loader import on_failed_cells
from osama.arena.hosting.player import Player, files_read_by, identity, plays_as_before
from osama.arena.hosting.prints import LOG_SUFFIX
from osama.arena.hosting.scorecard import ERROR, NOT_LOADED, OUTCOMES
from osama.arena.plugins.fingerprint import installation
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.tally import LUCK_STEPS
from osama.arena.terms import Terms, deals_to_play
from osama.batch.output import Progress, read_note
from osama.batch.records import Format, Record, as_text, record_of
from osama.batch.runner import Output, Results, RunOptions, Task, Workers, check_options, run
from osama.deals.batches import Deals
from osama.deals.listed import DealsLike, as_deals
from osama.errors import MalformedError, StrategyError, StrategyWarning
from osama.game.defaults import GAMES, MARGIN, MAX_PASSES, MEMORY, SEED, SEQUENTIAL_GAMES, TIME_LIMIT
from osama.game.rules import STANDARD, Rules
from osama.game.words import printable

_SECRET_BITS = 53  # as many as a browser or a script can read back from JSON


def compare(
    strategies: Strategies,
    games: int | None = None,
    seed: int | None = None,
    *,
    rules: Rules | None = None,
    deals: DealsLike | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    sequential: bool = False,
    margin: float = MARGIN,
    luck: bool = False,
    sees: int = 0,
    ledger: str | os.PathLike[str] | None = None,
    logs: str | os.PathLike[str] | None = None,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
    leave_out: Iterable[str | os.PathLike[str]] = (),
    output: Output = None,
    waiting: Callable[[Waiting], None] | None = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Play every strategy on the same random games, 10,000 by default, or on `deals`.

    Reshuffles depend only on the seed, the game, the pass and the end-state key, so results do not depend
    on the number of workers, unless a game runs over `time_limit` seconds. A strategy that fails in play costs
    only itself, and gives a StrategyWarning; one that cannot be loaded raises StrategyError. `output` takes a
    record of each game (.jsonl or .csv) or just the summary (.json), and makes the run resumable.
    `waiting` is called whenever the run begins to wait for some games of one strategy.

    A `sequential` comparison stops once each strategy is shown to be ahead of the next, or within `margin`
    points of it. `games` is then the most, and by default a million.

    With `luck`, each blind strategy's first-pass rate also comes with the luck of the cards taken out, which is
    far steadier, and the ranking uses that. Either way, a plugin that claims to be blind is tested for
    peeking.

    A folder or a zip stands for its entries, and makes the comparison a contest. An entry that cannot be loaded is
    left out, and those that see up to `sees` cards are ranked by score. A student's submission in a later folder
    replaces theirs in an earlier one. `logs` is a folder for what each strategy prints.
    `ledger` is a folder that keeps the games of entries and built-ins, so that only those that it lacks are played.

    Entries are confined, with `memory` GB each, unless you `trust` them. Each gets its own files, and those in the
    folder `shared`. Paths to `leave_out`, such as marks that you will write among the submissions, are no part of any.
    The `seed` is 1 by default, but a contest draws a secret one, which its ledger and its resume note keep.
    """
    refuse_while_loading("compare")
    check_options(options)
    if sees < 0:
        raise MalformedError("sees is a number of cards")
    games = games if games is not None else SEQUENTIAL_GAMES if sequential else GAMES
    given = None if deals is None else as_deals(deals, rules)
    own_files = [*leave_out, output, f"{output}.resume" if output else None, *(given.sources() if given else ())]
    own_files += [*with_its_files(ledger, LEDGER_SUFFIX), *with_its_files(logs, LOG_SUFFIX)]
    with ExitStack() as stack:
        variant = given.rules if given else rules or STANDARD
        with closing(Folders(trust, memory, shared, own_files)) as folders:
            roster = Roster.of(strategies, variant, None if logs is None else Path(logs), folders, stack)
        is_seed_secret = seed is None and roster.is_contest
        if seed is None:
            seed = _secret_seed(ledger, output if options.get("resume") else None) if is_seed_secret else SEED
        deals = deals_to_play(games, seed, rules, given)
        terms = Terms.of(deals, seed, max_passes, time_limit, luck)
        if sequential and len(roster.players) < 2:
            raise MalformedError("a sequential comparison needs at least two strategies")
        kept = None if ledger is None else Ledger(Path(ledger), roster.players, terms)
        roster.check(options.get("jobs"))
        task = CompareTask(roster, deals, terms, margin if sequential else None, kept, sees, waiting)
        result = task.comparison(run(task, deals, output, **options))
    if is_seed_secret and seed != SEED:
        logging.getLogger("osama").info("The seed %d was drawn in secret. Keep it from the entries' authors.", seed)
    for each in result.standings:
        if each.errors:
            warn_of_failures(each.name, each.errors, str(each.failures[0]))
    for trouble in [*result.absences(), *result.accusations()]:
        warnings.warn(trouble, StrategyWarning, stacklevel=2)
    return result


def _secret_seed(ledger: str | os.PathLike[str] | None, resumed: Output) -> int:
    """The one that this contest has had so far, or else a new one. A small seed's deals could be looked up."""
    note = read_note(Path(resumed)) if isinstance(resumed, str | os.PathLike) else None
    if note and isinstance(seed := note.run.get("seed"), int):
        return seed
    drawn = secrets.randbits(_SECRET_BITS)
    return drawn if ledger is None else kept_seed(Path(ledger), drawn)


class CompareTask(Task[tuple[ChunkResults, Format | None], RosterTally]):
    """With a `margin`, it is sequential. `sees` is the most cards that a ranked entry may see."""

    default_format: Format = "json"

    def __init__(
        self,
        roster: Roster,
        deals: Deals,
        terms: Terms,
        margin: float | None = None,
        ledger: Ledger | None = None,
        sees: int = 0,
        waiting: Callable[[Waiting], None] | None = None,
    ) -> None:
        self._roster, self._players, self._deals, self._terms = roster, roster.players, deals, terms
        self._margin, self._ledger, self._sees = margin, ledger, sees
        self._schedule = Schedule(roster, deals, terms, ledger, margin is not None, waiting)
        self._counting = Counting(roster.players, terms, anytime=margin is not None, is_contest=roster.is_contest)
        luck = ["luck"] if terms.luck else []
        self.columns = ["index", "strategy", "outcome", "passes", "cards_left", *luck, "name", "error"]

    def options(self) -> dict[str, Any]:
        strategies = [[player.name, player.text, identity(player)] for player in self._players]
        options = {**self._terms.options(), "margin": self._margin, "sees": self._sees or None}
        return {"command": "compare", "strategies": strategies, **options}

    def inputs(self) -> list[Path]:
        return [path for player in self._players for path in files_read_by(player)]

    def new_tally(self) -> RosterTally:
        roster, choices = self._roster, "" if self._roster.is_contest else None
        sees = (0 if player.name in roster.from_folders else player.sees for player in self._players)
        tallies = (PlayerTally(cards, choices=choices) for cards in sees)
        return RosterTally(dict(enumerate(tallies)), installation=installation())

    def change_since(self, tally: RosterTally) -> str | None:
        if not tally.first_size:
            return None
        first = next(self._deals.chunks(tally.first_size, tally.first_game - self._deals.first_index))
        chunk = self._terms.chunk(first.load())
        for place, player in enumerate(self._players):
            if not plays_as_before(player, chunk, tally.players[place].trace, tally.installation):
                return f"{printable(player.name)} now plays differently"
        return None

    def results(
        self, deals: Deals, progress: Progress[RosterTally], format: Format | None, workers: Workers
    ) -> Results[tuple[ChunkResults, Format | None]]:
        for place, player in enumerate(self._players if progress.done else ()):
            self._roster.prints.resume(player.name, progress.tally.players[place].log_size)
        with closing(self._schedule.results(progress.done, progress.tally.out, workers)) as chunks:
            for results in chunks:
                yield results.size, results.errors, (results, format)

    def collect(self, result: tuple[ChunkResults, Format | None], tally: RosterTally) -> bytes:
        results, format = result
        if results.scorecards and not tally.first_size:
            tally.first_game, tally.first_size = results.deals.first, results.size
            self._record_load_failures(results, tally)
        places = sorted(results.scorecards.keys() - tally.out)
        results.scorecards = {place: results.scorecards[place] for place in places}
        self._counting.add(results, tally)
        if format not in ("jsonl", "csv"):
            return b""
        records = sorted(self._records(results), key=lambda record: record["index"])
        return as_text(records, format, self.columns).encode()

    def has_seen_enough(self, progress: Progress[RosterTally]) -> bool:
        return self._margin is not None and progress.read > 0 and not self.comparison(progress).needs_more_games

    def footer(self, progress: Progress[RosterTally], format: Format) -> str:
        return json.dumps(self.comparison(progress).as_json()) + "\n" if format == "json" else ""

    def comparison(self, progress: Progress[RosterTally]) -> Comparison:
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
            is_contest=self._roster.is_contest,
            absentees=self._absentees(progress.tally),
            sees=self._sees,
            authors=authors,
            built_ins={player.name: _public_name(player) for player in self._players if player.plugin.is_built_in},
            not_entered=tuple(self._roster.not_entered),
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

    def _record_load_failures(self, first: ChunkResults, tally: RosterTally) -> None:
        """One that cannot be loaded for its first chunk is absent. Raises StrategyError if they all are."""
        for place, scorecard in first.scorecards.items():
            if scorecard.stopped == NOT_LOADED:
                tally.players[place].absent = scorecard.faults[0].message
        if len(absentees := self._absentees(tally)) == len(self._players):
            reasons = (f"{printable(each.name)}: {each.reason}" for each in absentees)
            raise StrategyError("\n".join(["no entry could be loaded.", *reasons]))

    def _authors(self, tally: RosterTally) -> dict[str, Author]:
        failed_cells = {self._players[at].name: on_failed_cells(own.failed_cells) for at, own in tally.players.items()}
        return {name: author.with_notes(failed_cells[name]) for name, author in self._roster.authors.items()}

    def _absentees(self, tally: RosterTally) -> tuple[Absentee, ...]:
        return tuple(Absentee(self._players[at].name, own.absent) for at, own in tally.players.items() if own.absent)

    def _records(self, results: ChunkResults) -> Iterator[Record]:
        batch = results.deals.load()
        yield from (record_of(batch.first + row, batch.deal(row), {}) for row in batch.errors)
        for place, scorecard in results.scorecards.items():
            games = scorecard.games[["outcome", "passes", "first_left", "luck"]].tolist()
            for index, (outcome, passes, left, luck) in zip(results.games.tolist(), games, strict=False):
                record = {
                    "index": index,
                    "strategy": self._players[place].name,
                    "outcome": OUTCOMES[outcome],
                    "passes": passes,
                    "cards_left": None if outcome == ERROR else left,
                }
                if self._terms.luck:
                    record["luck"] = luck / LUCK_STEPS if self._terms.adjusts(scorecard.sees) else None
                if name := batch.name(index - batch.first):
                    record["name"] = name
                yield record


def _public_name(built_in: Player) -> str:
    """As it was typed, unless that holds a path."""
    plugin = built_in.plugin
    return plugin.spec.target if plugin.named_files() else plugin.name

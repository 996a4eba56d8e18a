"""Search a strategy's parameters, and judge the winner on games that the search never saw.

Trials are made one at a time, and each one's games are shared among the workers, so the search is the same for
any number of them. A resumed search makes the same trials again, and finds their tallies already noted.
"""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import median

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.roster import Roster
from osama.arena.compare.run import CompareTask
from osama.arena.compare.standings import Matchup
from osama.arena.entries.folder import Folders
from osama.arena.failures import Failure, warn_of_failures
from osama.arena.hosting.player import Player, files_read_by, hosting, identity, plays_as_before
from osama.arena.hosting.scorecard import FAILURES_SHOWN, Scorecard
from osama.arena.plugins.fingerprint import installation
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.plugins.plugin import Plugin, StrategyLike
from osama.arena.tally import LUCK_STEPS, Tally, play_and_rate
from osama.arena.terms import Terms
from osama.arena.tune.proposing import Proposer, Settings
from osama.arena.tune.tuning import Trial, Tuning
from osama.batch.output import OutputFile, Progress, refuse_if_input
from osama.batch.runner import Advance, Workers, run, working
from osama.deals.shuffled import RandomDeals
from osama.errors import MalformedError, OutputError, StrategyError
from osama.game.defaults import FIRST_TRAINING_GAME, MAX_PASSES, MEMORY, SEED, TIME_LIMIT, TRIALS, TUNING_GAMES
from osama.game.rules import STANDARD, Rules
from osama.game.words import printable

_HELD_OUT_SHARE = 2
_STAGES = (16, 4, 1)  # a trial plays a sixteenth of the games, then a quarter, then all, unless it is dropped
_FEWEST_RIVALS = 2  # for a median that a trial can be dropped by
_SMALLEST_CHUNK, _CHUNKS_A_STAGE = 625, 12


@dataclass
class SearchTally:
    """All that a resumed search needs."""

    installation: str  # that began it
    stages: dict[str, Tally] = field(default_factory=dict)  # by the setting, and the games that it had then played


@dataclass
class Trials:
    """Every trial plays the same games, which no comparison plays."""

    player: Player
    terms: Terms
    games: int
    tally: SearchTally
    on_stage: Callable[[], None]  # called when the tally has grown
    workers: Workers
    failures: list[Failure] = field(default_factory=list)
    _rivals: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))  # earlier worths, by the games

    def play(self, settings: Settings) -> tuple[Trial, list[float]]:
        """A trial, and its worth after each stage. It is dropped once it is below the median of those before it."""
        tally, worths = Tally(), []
        for stop in self._stops:
            tally = self._stage(settings, tally, stop)
            if tally.retired:
                break
            rivals, worth = self._rivals[stop], self._worth(tally)
            is_behind = len(rivals) >= _FEWEST_RIVALS and worth < median(rivals)
            rivals.append(worth)
            worths.append(worth)
            if is_behind:
                break
        if tally.failures:
            self.failures.append(tally.failures[-1 if tally.retired else 0])
        adjusted = _first_pass_rate(tally) if self.terms.adjusts(tally.sees) else None
        counts = tally.games, tally.wins, tally.won_in[1], tally.errors
        return Trial(settings, *counts, tally.retired and tally.retired[1], adjusted), worths

    def plays_as_before(self, defaults: Settings) -> bool:
        """Is the player still the one that began the search?"""
        first = self.tally.stages.get(repr([defaults, self._stops[0]]), Tally())
        chunk = self.terms.chunk(self._chunks(0, self._stops[0])[0].load())
        return plays_as_before(self.player, chunk, first.trace, self.tally.installation)

    @property
    def _stops(self) -> list[int]:
        return sorted({-(-self.games // share) for share in _STAGES})

    def _chunks(self, start: int, stop: int) -> list[RandomDeals]:
        size, seed, rules = max(_SMALLEST_CHUNK, (stop - start) // _CHUNKS_A_STAGE), self.terms.seed, self.terms.rules
        firsts = range(start, stop, size)
        return [RandomDeals(min(size, stop - first), seed, rules, FIRST_TRAINING_GAME + first) for first in firsts]

    def _stage(self, settings: Settings, so_far: Tally, stop: int) -> Tally:
        key = repr([settings, stop])
        if key not in self.tally.stages:
            player, tally, chunks = (
                self.player.with_settings(settings),
                deepcopy(so_far),
                self._chunks(so_far.games, stop),
            )
            with closing(self.workers.map(partial(_play, player, self.terms), chunks)) as scorecards:
                for deals, scorecard in zip(chunks, scorecards, strict=True):
                    tally.add(scorecard, player, self.terms, deals)
                    if tally.retired:
                        break
            self.tally.stages[key] = tally
            self.on_stage()
        return self.tally.stages[key]

    def _worth(self, tally: Tally) -> float:
        """The share of games won, and a little for first passes: one win outweighs them all."""
        if self.terms.max_passes == 1:
            return _first_pass_rate(tally)
        return (tally.wins + _first_pass_rate(tally) * tally.games / (tally.games + 1)) / tally.games


def _first_pass_rate(tally: Tally) -> float:
    """With the luck taken out, if it was."""
    return (tally.won_in[1] - tally.luck.total / LUCK_STEPS) / tally.games


def _play(player: Player, terms: Terms, deals: RandomDeals) -> Scorecard:
    return play_and_rate(player, terms, terms.chunk(deals.load())).in_brief()


def tune(
    strategy: StrategyLike,
    games: int = TUNING_GAMES,
    seed: int = SEED,
    *,
    trials: int = TRIALS,
    rules: Rules | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    luck: bool = False,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    resume: bool = False,
    watch: Callable[[Advance], None] | None = None,
) -> Tuning:
    """Find the setting of the parameters with ranges that wins most games, and then most first passes.

    A parameter that is given in the strategy's name stays fixed. Trials share `games` games that `compare` never
    plays, and the winner then meets the defaults on twice as many more. `output` (.json) makes the run resumable.
    With `luck`, first-pass rates have the luck taken out, as in `compare`.
    """
    refuse_while_loading("tune", may_train=True)
    if games < 1 or trials < 1:
        raise MalformedError("a search needs at least one game and one trial")
    held_out = RandomDeals(_HELD_OUT_SHARE * games, seed, rules or STANDARD, first=FIRST_TRAINING_GAME + games)
    terms = Terms.of(held_out, seed, max_passes, time_limit, luck)
    with ExitStack() as stack:
        player = stack.enter_context(
            hosting(Plugin.of(strategy, Folders(trust, memory, shared, [output, f"{output}.resume"])), terms.rules)
        )
        ranges, defaults = dict(player.load().ranges), dict(player.load().settings)
        if not ranges:
            raise StrategyError(
                f"{player.name} has no parameter to tune; give one a range, as in Annotated[int, range(5)],"
                " Annotated[float, osama.Between(0, 1)], bool or Literal"
            )
        proposer = Proposer(ranges, defaults, trials, seed)
        tally, file = SearchTally(installation()), None
        if output is not None:
            file = stack.enter_context(closing(_open(Path(output), player, terms, games, tally, force, resume)))
            tally = file.progress.tally

        def note_stage() -> None:
            if file:
                file.progress.done += 1
                file.write(b"")

        workers = stack.enter_context(working(jobs, scheduler))
        search = Trials(player, terms, games, tally, note_stage, workers)
        if file and not search.plays_as_before(defaults):
            raise file.error(f"cannot resume, because {printable(player.name)} now plays differently")
        tried, finishers = [], []
        for settings in proposer:
            trial, worths = search.play(settings)
            proposer.tell(settings, worths, is_whole=trial.games == games and not trial.retired)
            tried.append(trial)
            if not trial.retired:
                finishers.append((trial, worths[-1]))
            if watch:
                watch(Advance(len(tried), min(1, len(tried) / (trials + 1)), ()))

        winner = _winner(finishers, search)
        players = [player.with_settings(winner.settings), *([] if winner is tried[0] else [player])]
        task = CompareTask(Roster(players), held_out, terms)
        comparison = task.comparison(run(task, held_out, None, workers))
        if _defaults_prevail(comparison):
            winner, comparison = tried[0], replace(comparison, standings=comparison.standings[::-1])
        name, failures = player.with_settings(winner.settings).name, tuple(search.failures[:FAILURES_SHOWN])
        result = Tuning(name, winner.settings, tuple(tried), comparison, failures)
        if result.errors:
            warn_of_failures(player.name, result.errors, result.troubles()[0])
        if file:
            file.finish(json.dumps(result.as_json(), default=repr).encode() + b"\n")
    return result


def _winner(finishers: list[tuple[Trial, float]], search: Trials) -> Trial:
    """The best of those that played the most games. Of equals it is the earliest, so the defaults win a tie."""
    if not finishers:
        raise StrategyError(f"{search.player.name} could not finish a trial with any setting.\n{search.failures[0]}")
    return max(finishers, key=lambda each: (each[0].games, each[1]))[0]


def _defaults_prevail(held_out: Comparison) -> bool:
    """Did the search's winner break down on the held-out games, or lose to the defaults beyond doubt?"""
    if len(held_out.standings) == 1:
        return False
    winner, defaults = held_out.standings
    if winner.retired or winner.peeks or defaults.retired or defaults.peeks:
        return not (defaults.retired or defaults.peeks)
    return Matchup(*held_out.differences).behind == winner.name


def _open(
    path: Path, player: Player, terms: Terms, games: int, blank: SearchTally, force: bool, resume: bool
) -> OutputFile:
    """The output file. Its progress holds the tally of an interrupted search, if that still counts."""
    if path.suffix.lower() != ".json":
        raise OutputError(f"{path}: the name of the output file ends in .json")
    refuse_if_input(path, None, files_read_by(player))
    options = {
        "command": "tune",
        "input": f"{games} games",
        "rules": str(terms.rules),
        "strategy": [player.name, identity(player)],
        **terms.options(),
    }
    was_begun = resume and Path(f"{path}.resume").exists()
    file = OutputFile(path, options, Progress(blank), force=force, resume=resume)
    if was_begun and file.progress.tally is blank:
        logging.getLogger("osama").warning("Another version of osama-solver began this search, so it starts again.")
    return file

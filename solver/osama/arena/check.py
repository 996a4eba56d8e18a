"""A quick check of a plugin before it is compared."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from osama.arena.entries.entry import MachineError
from osama.arena.entries.folder import Author, Folder, Folders
from osama.arena.failures import failures_of
from osama.arena.hosting.loader import on_failed_cells
from osama.arena.hosting.player import Player, hosting
from osama.arena.hosting.referee import Referees
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.plugins.plugin import Plugin, Spec, StrategyLike
from osama.arena.tally import FIRST_GAMES_CHECKED, Tally, play_and_rate
from osama.arena.terms import Terms
from osama.batch.stats import Rate
from osama.batch.workers import in_order
from osama.deals.batches import Batch
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.errors import StrategyError
from osama.game.defaults import MAX_PASSES, MEMORY, SEED, TIME_LIMIT
from osama.game.rules import STANDARD, Rules
from osama.game.words import counted

_SECONDS_A_SAMPLE = 1.0
_SECONDS_FOR_LUCK, _GAMES_RATED_AT_ONCE = 60, 20
_FEWEST_GAMES, _MOST_GAMES = 2, 20_000
_FEWER_GAMES = 1000
"""The most for each of a whole class, and for a program, whose own time says nothing of its referee's."""


NOTE = "note"
"""The name of a finding that is no check: it says what was decided for an entry, or which of its cells failed."""


class Finding(NamedTuple):
    """The result of one check."""

    check: str
    passed: bool
    detail: str


def check(
    strategy: StrategyLike,
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    time_limit: float = TIME_LIMIT,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
) -> list[Finding]:
    """Test a strategy for legal play, repeatability, state kept between games, peeking, and speed.

    A compiled strategy is also run as Python, and a batched one on one game at a time; each must play alike.
    Checks that a failure makes meaningless are left out.
    """
    with closing(Referees()) as referees:
        return _check(
            Plugin.of(strategy, Folders(trust, memory, shared)),
            terms_of_a_check(seed, rules, time_limit),
            referees,
        )


def check_folder(
    folder: str | os.PathLike[str],
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    time_limit: float = TIME_LIMIT,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> Iterator[tuple[str, list[Finding]]]:
    """The name and the findings of each entry in a folder. One that cannot be loaded fails the check "loads"."""
    terms, folders = terms_of_a_check(seed, rules, time_limit), Folders(trust, memory, shared)
    return check_entries(folders.open(os.fspath(folder)), terms, jobs)


def check_submission(
    path: str | os.PathLike[str],
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    time_limit: float = TIME_LIMIT,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
) -> list[Finding]:
    """Check a file, a notebook, a folder or an archive as one submission, loaded and confined as in a contest.

    The findings begin with what is played, or else with why nothing can be. They end with its rates beside `safe`'s.
    """
    terms, folders = terms_of_a_check(seed, rules, time_limit), Folders(trust, memory, shared)
    parent, key = os.path.split(os.path.abspath(path))
    name = os.path.join(os.path.relpath(parent), f":{key}")
    plugin = Plugin(name, Spec(name), entry=(entry := folders.one_entry(os.fspath(path))))
    with closing(Referees()) as referees:
        findings = _check_entry(plugin, terms, referees, _MOST_GAMES, with_rates=True)
    return findings if entry.fault else [Finding(NOTE, True, f"It plays {entry.found.played}."), *findings]


def check_entries(folder: Folder, terms: Terms, jobs: int | None) -> Iterator[tuple[str, list[Finding]]]:
    def checked(author: Author) -> tuple[str, list[Finding]]:
        return author.label, _check_entry(Plugin.of_author(author, folder), terms, referees, _FEWER_GAMES)

    with closing(Referees()) as referees:
        yield from in_order(checked, folder.authors(), jobs)


def terms_of_a_check(seed: int, rules: Rules | None, time_limit: float) -> Terms:
    refuse_while_loading("check")
    return Terms.of(RandomDeals(_MOST_GAMES, seed, rules or STANDARD), seed, MAX_PASSES, time_limit)


def _check_entry(
    plugin: Plugin, terms: Terms, referees: Referees, most: int, with_rates: bool = False
) -> list[Finding]:
    try:
        return _check(plugin, terms, referees, most, is_quiet=True, with_rates=with_rates)
    except MachineError:
        raise
    except StrategyError as error:
        return [*_notes(plugin), Finding("loads", False, error.cause)]


def _notes(plugin: Plugin, failed_cells: Sequence[str] = ()) -> list[Finding]:
    notes = [*(plugin.entry.found.remarks if plugin.entry else ()), on_failed_cells(failed_cells)]
    return [Finding(NOTE, True, note) for note in notes if note]


def _check(
    plugin: Plugin,
    terms: Terms,
    referees: Referees,
    most: int = _MOST_GAMES,
    is_quiet: bool = False,
    with_rates: bool = False,
) -> list[Finding]:
    with hosting(plugin, terms.rules, is_quiet, referees) as player:
        most = _FEWER_GAMES if plugin.entry and plugin.entry.found.is_program else most
        loaded, scorecard = player.load(), _sample(player, terms, most)
        count, findings = len(scorecard.games), _notes(plugin, loaded.failed_cells)
        for failure in failures_of(player, terms, _deals(terms, count), scorecard.faults):
            return [*findings, Finding("legal", False, f"game {failure.game} of seed {terms.seed} failed:\n{failure}")]
        not_won = count - int(scorecard.is_won.sum())
        losses = f", but it did not win {not_won:,} of those games" if not_won else ""
        findings.append(Finding("legal", True, f"no errors in {count:,} games{losses}"))
        with hosting(plugin, terms.rules, is_quiet, referees) as again:
            findings.append(_alike("repeatable", scorecard.play, _play(again, terms, count).play, "in a new process"))
        if findings[-1].passed:
            backward = _play(player, terms, count, order=-1).play[::-1]
            findings.append(_alike("no state", scorecard.play, backward, "in reverse order"))
        if loaded.sees == 0:
            findings.append(_blindness(player, terms))
        if loaded.is_compiled or loaded.is_batched:
            plain = _sample(player, terms, count, plain=True).play
            check, how = ("compiles", "as plain Python") if loaded.is_compiled else ("batches", "one at a time")
            findings.append(_alike(f"{check} faithfully", scorecard.play[: len(plain)], plain, how))
    pace = count / _seconds(scorecard)
    in_words = f"about {float(f'{pace:.2g}'):,g}" if pace < 1e5 else "over 100,000"
    how = ", compiled" if loaded.is_compiled else ", batched" if loaded.is_batched else ""
    findings.append(Finding("speed", True, f"{in_words} games a second on one core{how}"))
    return [*findings, *_rates_beside_safe(scorecard, terms)] if with_rates else findings


def _rates_beside_safe(scorecard: Scorecard, terms: Terms) -> Iterator[Finding]:
    count = len(scorecard.games)
    with hosting(Plugin("safe", Spec("safe")), terms.rules) as safe:
        both = {"It": scorecard, "On the same games, the built-in safe": _play(safe, terms, count)}
    for who, each in both.items():
        won, first = Rate(int(each.is_won.sum()), count), Rate(int(each.is_won_at_once.sum()), count)
        yield Finding(NOTE, True, f"{who} won {won}, and {first} in the first pass.")


def _deals(terms: Terms, count: int, first: int = 1) -> Batch:
    return RandomDeals(count, terms.seed, terms.rules, first).load()


def _play(player: Player, terms: Terms, count: int, order: int = 1, plain: bool = False) -> Scorecard:
    chunk = terms.chunk(_deals(terms, count))
    decks, numbers = chunk.decks[::order].copy(), chunk.numbers[::order].copy()
    return player.play(chunk._replace(decks=decks, numbers=numbers, plain=plain))


def _sample(player: Player, terms: Terms, most: int, plain: bool = False) -> Scorecard:
    """As many games as fit in about a second of processor time, so that a busy machine checks no fewer."""
    count = _FEWEST_GAMES
    while True:
        scorecard = _play(player, terms, count, plain=plain)
        if scorecard.faults or count == most or _seconds(scorecard) > _SECONDS_A_SAMPLE / 2:
            return scorecard
        count = min(most, 10 * count, int(count * _SECONDS_A_SAMPLE / _seconds(scorecard)))


def _seconds(scorecard: Scorecard) -> float:
    return max(scorecard.seconds, 1e-9)


def _blindness(player: Player, terms: Terms) -> Finding:
    """Rate the luck of the first 200 games, or of as many as a very slow strategy plays in the time allowed."""
    terms, tally, deadline = terms._replace(luck=True), Tally(), time.monotonic() + _SECONDS_FOR_LUCK
    while tally.games < FIRST_GAMES_CHECKED and not tally.retired and time.monotonic() < deadline:
        batch = _deals(terms, _GAMES_RATED_AT_ONCE, first=tally.games + 1)
        tally.add(play_and_rate(player, terms, terms.chunk(batch)), player, terms, batch)
    if evidence := tally.accusation:
        return Finding("blind", False, evidence)
    return Finding("blind", True, f"no sign of peeking in {tally.games:,} games")


def _alike(check: str, first: Ints, second: Ints, how: str) -> Finding:
    if len(second) < len(first):
        return Finding(check, False, f"it was stopped after {counted(len(second), 'game')} {how}")
    differing = np.flatnonzero((first != second).any(axis=1))
    if len(differing):
        return Finding(check, False, f"{len(differing):,} games went differently {how}, game {differing[0] + 1} first")
    return Finding(check, True, f"the same choices in {len(first):,} games {how}")

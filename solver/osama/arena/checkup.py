"""A quick check of a plugin before it is compared."""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from osama.arena.counting import Sums
from osama.arena.entries import entries_in
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike, hosting
from osama.arena.peeking import FIRST_GAMES_CHECKED, accusation
from osama.arena.scorecards import play_chunk
from osama.arena.terms import Terms
from osama.batch.stats import Mean
from osama.batch.workers import in_order
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
from osama.errors import StrategyError
from osama.game.defaults import MAX_PASSES, SEED, TIME_LIMIT
from osama.game.rules import STANDARD, Rules

_SECONDS_A_ROUND = 1.0
_SECONDS_FOR_LUCK, _GAMES_RATED_AT_ONCE = 60, 20
_FEWEST_GAMES, _MOST_GAMES = 2, 20_000


class Finding(NamedTuple):
    """The result of one check."""

    check: str
    passed: bool
    detail: str


def check(
    strategy: StrategyLike, seed: int = SEED, *, rules: Rules | None = None, time_limit: float = TIME_LIMIT
) -> list[Finding]:
    """Test a strategy for legal play, repeatability, state kept between games, peeking, and speed.

    A compiled strategy is also run as Python, and a batched one on one game at a time; each must play alike.
    Checks that a failure makes meaningless are left out.
    """
    return _check(strategy, _terms(seed, rules, time_limit))


def check_folder(
    folder: str | os.PathLike[str],
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    time_limit: float = TIME_LIMIT,
    jobs: int | None = None,
) -> Iterator[tuple[str, list[Finding]]]:
    """The name and the findings of each entry in a folder. One that cannot be loaded fails the check "loads"."""
    terms = _terms(seed, rules, time_limit)

    def checked(entry: tuple[str, str]) -> tuple[str, list[Finding]]:
        try:
            return entry[0], _check(entry[1], terms, is_quiet=True)
        except StrategyError as error:
            return entry[0], [Finding("loads", False, error.cause)]

    return in_order(checked, entries_in(os.fspath(folder)).strategies, jobs)


def _terms(seed: int, rules: Rules | None, time_limit: float) -> Terms:
    return Terms.of(RandomDeals(_MOST_GAMES, seed, rules or STANDARD), seed, MAX_PASSES, time_limit)


def _check(strategy: StrategyLike, terms: Terms, is_quiet: bool = False) -> list[Finding]:
    with hosting(strategy, terms.rules, keeps_prints=is_quiet) as player:
        scores = _sample(player, terms, _MOST_GAMES)
        sheet, count = scores.sheet, len(scores.sheet)
        for failure in terms.failures(player, RandomDeals(count, terms.seed, terms.rules).load(), scores.failures):
            return [Finding("legal", False, f"game {failure.game} of seed {terms.seed} failed:\n{failure}")]
        findings = [Finding("legal", True, f"no errors in {count:,} games")]
        with hosting(strategy, terms.rules, keeps_prints=is_quiet) as again:
            findings.append(_alike("repeatable", sheet, _play(again, terms, count).sheet, "in a new process"))
        if findings[-1].passed:
            backward = _play(player, terms, count, order=-1).sheet[::-1]
            findings.append(_alike("no state", sheet, backward, "in reverse order"))
        if player.sees == 0:
            findings.append(_blindness(player, terms))
        if player.is_compiled or player.is_batched:
            plain = _sample(player, terms, count, plain=True).sheet
            check, how = ("compiles", "as plain Python") if player.is_compiled else ("batches", "one at a time")
            findings.append(_alike(f"{check} faithfully", sheet[: len(plain)], plain, how))
    pace = count / _seconds(scores)
    in_words = f"about {float(f'{pace:.2g}'):,g}" if pace < 1e5 else "over 100,000"
    how = ", compiled" if player.is_compiled else ", batched" if player.is_batched else ""
    return [*findings, Finding("speed", True, f"{in_words} games a second on one core{how}")]


def _play(player: HostedStrategy, terms: Terms, count: int, order: int = 1, plain: bool = False) -> Scores:
    round = terms.round(RandomDeals(count, terms.seed, terms.rules).load())
    decks, numbers = round.decks[::order].copy(), round.numbers[::order].copy()
    return player.play(round._replace(decks=decks, numbers=numbers, plain=plain))


def _sample(player: HostedStrategy, terms: Terms, most: int, plain: bool = False) -> Scores:
    """As many games as fit in about a second of processor time, so that a busy machine checks no fewer."""
    count = _FEWEST_GAMES
    while True:
        scores = _play(player, terms, count, plain=plain)
        seconds = _seconds(scores)
        if scores.failures or count == most or seconds > _SECONDS_A_ROUND / 2:
            return scores
        count = min(most, 10 * count, int(count * _SECONDS_A_ROUND / seconds))


def _seconds(scores: Scores) -> float:
    return max(scores.done.seconds if scores.done else 0, 1e-9)


def _blindness(player: HostedStrategy, terms: Terms) -> Finding:
    """Rate the luck of the first 200 games, or of as many as a very slow strategy plays in the time allowed."""
    luck, deadline = Sums(), time.monotonic() + _SECONDS_FOR_LUCK
    for chunk in RandomDeals(FIRST_GAMES_CHECKED, terms.seed, terms.rules).chunks(_GAMES_RATED_AT_ONCE):
        card = play_chunk(player, terms._replace(luck=True), chunk.load())
        luck.add(card.games["luck"].astype(np.int64))
        if card.stopped or time.monotonic() > deadline:
            break
    if evidence := accusation(Mean(*luck.in_wins())):
        return Finding("blind", False, evidence)
    return Finding("blind", True, f"no sign of peeking in {luck.count:,} games")


def _alike(check: str, first: Ints, second: Ints, how: str) -> Finding:
    differing = np.flatnonzero((first != second).any(axis=1))
    if len(differing):
        return Finding(check, False, f"{len(differing):,} games went differently {how}, game {differing[0] + 1} first")
    return Finding(check, True, f"the same choices in {len(first):,} games {how}")

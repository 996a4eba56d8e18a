"""A quick check of a plugin before it is compared."""

import time
from contextlib import closing
from typing import NamedTuple

import numpy as np

from osama.arena.counting import Sums
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike
from osama.arena.peeking import FIRST_GAMES_CHECKED, accusation
from osama.arena.scorecards import play_chunk
from osama.arena.terms import Terms
from osama.batch.stats import Mean
from osama.deals.shuffled import RandomDeals
from osama.engine.kernels import Ints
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

    A compiled strategy is also run as Python, and must play alike. Checks that a failure makes
    meaningless are left out.
    """
    rules = rules or STANDARD
    terms = Terms.of(RandomDeals(_MOST_GAMES, seed, rules), seed, MAX_PASSES, time_limit)

    def play(player: HostedStrategy, count: int, order: int = 1, plain: bool = False) -> tuple[Scores, float]:
        round = terms.round(RandomDeals(count, seed, rules).load())
        round = round._replace(decks=round.decks[::order].copy(), numbers=round.numbers[::order].copy(), plain=plain)
        start = time.perf_counter()
        return player.play(round), time.perf_counter() - start

    def sample(player: HostedStrategy, most: int, plain: bool = False) -> tuple[Scores, float]:
        """As many games as fit in about a second."""
        count = _FEWEST_GAMES
        while True:
            scores, seconds = play(player, count, plain=plain)
            if scores.failures or count == most or seconds > _SECONDS_A_ROUND / 2:
                return scores, seconds
            count = min(most, 10 * count, int(count * _SECONDS_A_ROUND / seconds))

    with closing(HostedStrategy(strategy, rules)) as player:
        scores, seconds = sample(player, _MOST_GAMES)
        for failure in terms.failures(player, RandomDeals(len(scores.sheet), seed, rules).load(), scores.failures):
            return [Finding("legal", False, f"game {failure.game} of seed {seed} failed:\n{failure}")]
        sheet, count = scores.sheet, len(scores.sheet)
        findings = [Finding("legal", True, f"no errors in {count:,} games")]
        with closing(HostedStrategy(strategy, rules)) as again:
            findings.append(_alike("repeatable", sheet, play(again, count)[0].sheet, "in a new process"))
        if findings[-1].passed:
            findings.append(_alike("no state", sheet, play(player, count, -1)[0].sheet[::-1], "in reverse order"))
        if player.sees == 0:
            findings.append(_blindness(player, terms))
        if player.is_compiled:
            plain = sample(player, count, plain=True)[0].sheet
            findings.append(_alike("compiles faithfully", sheet[: len(plain)], plain, "as plain Python"))
    pace = f"about {float(f'{count / seconds:.2g}'):,g}" if count / seconds < 1e5 else "over 100,000"
    how = ", compiled" if player.is_compiled else ""
    return [*findings, Finding("speed", True, f"{pace} games a second on one core{how}")]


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

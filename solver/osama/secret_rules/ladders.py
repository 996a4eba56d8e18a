"""Search for a ladder of rules: which ones, in what order, and from how many cards each is checked.

A card is learned a rule at a time, so it has two aims. Its first two rules are the cheapest that give the inventor's
double, counting the first alone as well as both. The rest are the cheapest way on from there to the goal.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from osama.batch.stats import Rate
from osama.batch.workers import in_order
from osama.engine.kernels import Ints
from osama.game.defaults import MOST_RULES
from osama.secret_rules.forms import ALWAYS, Checker, Checks, Form, Partners
from osama.secret_rules.offers_met import Flags, OffersMet
from osama.secret_rules.wording import rule_text

DOUBLE = 0.87  # he says that plain play wins 40 to 45%
GOAL = 0.999
MOST_WORDS = 90
STEPS_A_WORD = 4
"""What a word to remember costs, in steps a game. That is our judgement; the standard card is the same from 2 to 10."""


class Ladder(NamedTuple):
    """Rules in order, and how they did in the games that they were learned from."""

    rules: tuple[Checks, ...]
    wins: Rate
    effort: float  # steps a game
    words: int

    @property
    def cost(self) -> float:
        return self.effort + STEPS_A_WORD * self.words


def reaches(wins: Rate, aim: float) -> bool:
    """Even the low end of the interval must, since rules are picked for doing well in these very games."""
    return wins.interval[0] >= aim


def unbeaten(ladders: Iterable[Ladder], cost: Callable[[Ladder], float] = lambda each: each.cost) -> list[Ladder]:
    """Those that win more than any that costs less, cheapest first."""
    found: list[Ladder] = []
    for ladder in sorted(ladders, key=lambda each: (cost(each), -each.wins.hits)):
        if not found or ladder.wins.hits > found[-1].wins.hits:
            found.append(ladder)
    return found


class _Verdicts(NamedTuple):
    """What a rule does if it is checked with any number of cards."""

    catches: Flags  # of the fatal offers
    refuses: Flags  # of all the offers of some games
    steps: Ints  # over each of those


class LadderSearch:
    """Scores ladders on the `fatal` offers of many games, and counts their steps over `every` offer of fewer."""

    def __init__(
        self, rules: Sequence[Checks], partners: Partners, fatal: OffersMet, every: OffersMet, jobs: int | None
    ) -> None:
        def verdicts(checks: Checks) -> _Verdicts:
            checker = Checker(checks, partners)
            return _Verdicts(fatal.judge(checker)[0], *every.judge(checker))

        self.fatal, self._every = fatal, every
        self._verdicts = dict(zip(rules, in_order(verdicts, rules, jobs), strict=True))
        self.tried: dict[tuple[Checks, ...], Ladder] = {}

    def best(self, *given: Checks) -> Ladder:
        """The ladder that goes on from some rules, which refuse none of the offers."""
        words = sum(len(rule_text(checks).split()) for checks in given)
        start = Ladder(given, self.fatal.plain_wins(), 0, words)
        opening = self._opening(start)
        ladders = latest = [opening]
        for _ in range(len(opening.rules), MOST_RULES):
            latest = [each for ladder in unbeaten(latest) for each in self._longer(ladder) if _can_finish(each)]
            ladders = ladders + latest
        return min(ladders, key=lambda each: (not reaches(each.wins, GOAL), each.cost))

    def _opening(self, start: Ladder) -> Ladder:
        opening, least = start, np.inf
        seconds: dict[Checks, list[Checks]] = {}
        for first in sorted(self._longer(start), key=lambda each: each.cost):
            if 2 * first.cost >= least:
                break
            # A rule that falls short after the first is always checked does so after it is checked less.
            if (always := _from_cards(first.rules[-1], ALWAYS)) not in seconds:
                whole = self.tried[*start.rules, always]
                pairs = (both for both in self._longer(whole) if reaches(both.wins, DOUBLE))
                seconds[always] = [both.rules[-1] for both in pairs if both.rules[-1][0].from_cards == ALWAYS]
            for both in self._longer(first, seconds[always]):
                if reaches(both.wins, DOUBLE) and _can_finish(both) and first.cost + both.cost < least:
                    opening, least = both, first.cost + both.cost
        return opening

    def _longer(self, ladder: Ladder, rules: Iterable[Checks] | None = None) -> Iterator[Ladder]:
        """The ladder with each rule of a new form after it, from each number of cards at which that wins more."""
        fatal, every = self.fatal, self._every
        uncaught, unrefused = np.ones(len(fatal.game), bool), np.ones(len(every.game), bool)
        for checks in ladder.rules:
            if verdicts := self._verdicts.get(_from_cards(checks, ALWAYS)):
                uncaught &= ~(verdicts.catches & (fatal.cards <= checks[0].from_cards))
                unrefused &= ~(verdicts.refuses & (every.cards <= checks[0].from_cards))
        if not uncaught.any() or _is_laid_out(ladder):
            return
        starts, cards = np.flatnonzero(np.diff(fatal.game[uncaught], prepend=-1)), fatal.cards[uncaught]
        for rule in self._verdicts if rules is None else rules:
            verdicts = self._verdicts[rule]
            if any(checks[0].form == rule[0].form for checks in ladder.rules):
                continue
            # A lost game is saved if the rule catches all its fatal offers, the one with most cards included.
            needs = np.maximum.reduceat(np.where(verdicts.catches[uncaught], cards, ALWAYS + 1), starts)
            saved = np.bincount(needs, minlength=ALWAYS + 1)[: ALWAYS + 1]
            steps = np.bincount(every.cards, verdicts.steps * unrefused, ALWAYS + 1).cumsum() / every.games
            for point in [*np.flatnonzero(saved).tolist(), ALWAYS] if saved.any() else []:
                checks = _from_cards(rule, point)
                wins = Rate(ladder.wins.hits + int(saved[: point + 1].sum()), fatal.games)
                if (words := ladder.words + len(rule_text(checks).split())) <= MOST_WORDS:
                    longer = Ladder((*ladder.rules, checks), wins, ladder.effort + steps[point], words)
                    yield self.tried.setdefault(longer.rules, longer)


def _from_cards(checks: Checks, point: int) -> Checks:
    return tuple(check._replace(from_cards=point) for check in checks)


def _is_laid_out(ladder: Ladder) -> bool:
    """The layout is exact wherever it is checked, so it ends a ladder."""
    return any(checks[0].form == Form.LAYOUT for checks in ladder.rules)


def _can_finish(ladder: Ladder) -> bool:
    return reaches(ladder.wins, GOAL) or not _is_laid_out(ladder)

"""Search for a ladder of rules: which ones, in what order, and from how many cards each is checked.

A player learns a card one rule at a time, so the search has two aims. The first two rules must reach DOUBLE, at the
least cost of the first alone plus that of both. The rest are the cheapest way on from there to GOAL.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from osama.batch.stats import Rate
from osama.batch.workers import in_order
from osama.engine.kernels import Flags, Ints
from osama.game.defaults import MOST_RULES
from osama.secret_rules.forms import ALWAYS, Checker, Checks, Form, Partners
from osama.secret_rules.offers_met import OffersMet
from osama.secret_rules.wording import rule_text

DOUBLE = 0.87  # twice the 40 to 45% that the inventor says plain play wins
GOAL = 0.999
MOST_WORDS = 90
STEPS_A_WORD = 4
"""What a word to remember costs, in steps a game. That is our judgement; the standard card is the same from 2 to 10."""
_NEVER = ALWAYS + 1  # more cards than any rule is checked from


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
    """Does the low end of the interval reach the aim? The rate itself flatters rules picked on these games."""
    return wins.interval[0] >= aim


def unbeaten(ladders: Iterable[Ladder], cost: Callable[[Ladder], float] = lambda each: each.cost) -> list[Ladder]:
    """The ladders that win more than every cheaper one, cheapest first."""
    found: list[Ladder] = []
    for ladder in sorted(ladders, key=lambda each: (cost(each), -each.wins.hits)):
        if not found or ladder.wins.hits > found[-1].wins.hits:
            found.append(ladder)
    return found


class _Verdicts(NamedTuple):
    """What a rule does if it is always checked."""

    catches: Flags  # for each fatal offer, whether the rule refuses it
    refuses: Flags  # the same for each offer of the smaller sample, fatal or not
    steps: Ints  # what checking each offer of that sample takes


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
        """The best ladder that begins with the `given` rules. Those must refuse none of the offers."""
        words = sum(len(rule_text(checks).split()) for checks in given)
        start = Ladder(given, self.fatal.plain_wins(), 0, words)
        opening = self._opening(start)
        ladders = latest = [opening]
        for _ in range(len(opening.rules), MOST_RULES):
            latest = [each for ladder in unbeaten(latest) for each in self._longer(ladder) if _can_finish(each)]
            ladders = ladders + latest
        return min(ladders, key=lambda each: (not reaches(each.wins, GOAL), each.cost))

    def _opening(self, start: Ladder) -> Ladder:
        """The ladder with the two more rules that reach DOUBLE most cheaply."""
        opening, least = start, np.inf
        seconds: dict[Checks, list[Checks]] = {}
        for first in sorted(self._longer(start), key=lambda each: each.cost):
            if 2 * first.cost >= least:  # both rules cost at least what the first does
                break
            # Checking the first rule less often never wins more. So the only second rules worth trying are
            # those that reach DOUBLE when the first is always checked.
            always = _from_cards(first.rules[-1], ALWAYS)
            if always not in seconds:
                seconds[always] = self._doubling(self.tried[*start.rules, always])
            for both in self._longer(first, seconds[always]):
                if reaches(both.wins, DOUBLE) and _can_finish(both) and first.cost + both.cost < least:
                    opening, least = both, first.cost + both.cost
        return opening

    def _doubling(self, ladder: Ladder) -> list[Checks]:
        """The rules that take a ladder to DOUBLE if they are always checked."""
        added = [longer.rules[-1] for longer in self._longer(ladder) if reaches(longer.wins, DOUBLE)]
        return [checks for checks in added if checks[0].from_cards == ALWAYS]

    def _longer(self, ladder: Ladder, rules: Iterable[Checks] | None = None) -> Iterator[Ladder]:
        """Each way to add a rule of a new form, checked from some number of cards at which it saves more games."""
        fatal, every = self.fatal, self._every
        uncaught, unrefused = self._let_through(ladder)
        if not uncaught.any() or _is_laid_out(ladder):
            return
        game_starts = np.flatnonzero(np.diff(fatal.game[uncaught], prepend=-1))
        cards = fatal.cards[uncaught]
        for rule in self._verdicts if rules is None else rules:
            verdicts = self._verdicts[rule]
            if any(checks[0].form == rule[0].form for checks in ladder.rules):
                continue
            # To save a lost game, the rule must catch all its fatal offers, so it must be checked from as many
            # cards as the largest of them leaves. `saved` and `steps` are indexed by that number of cards.
            needs = np.maximum.reduceat(np.where(verdicts.catches[uncaught], cards, _NEVER), game_starts)
            saved = np.bincount(needs, minlength=_NEVER)[:_NEVER]
            if not saved.any():
                continue
            steps = np.bincount(every.cards, verdicts.steps * unrefused, ALWAYS + 1).cumsum() / every.games
            for point in [*np.flatnonzero(saved).tolist(), ALWAYS]:
                checks = _from_cards(rule, point)
                wins = Rate(ladder.wins.hits + int(saved[: point + 1].sum()), fatal.games)
                words = ladder.words + len(rule_text(checks).split())
                if words <= MOST_WORDS:
                    longer = Ladder((*ladder.rules, checks), wins, ladder.effort + steps[point], words)
                    yield self.tried.setdefault(longer.rules, longer)

    def _let_through(self, ladder: Ladder) -> tuple[Flags, Flags]:
        """Which of the fatal offers a ladder allows, and which of every offer."""
        fatal, every = self.fatal, self._every
        uncaught, unrefused = np.ones(len(fatal.game), bool), np.ones(len(every.game), bool)
        for checks in ladder.rules:
            if verdicts := self._verdicts.get(_from_cards(checks, ALWAYS)):
                uncaught &= ~(verdicts.catches & (fatal.cards <= checks[0].from_cards))
                unrefused &= ~(verdicts.refuses & (every.cards <= checks[0].from_cards))
        return uncaught, unrefused


def _from_cards(checks: Checks, point: int) -> Checks:
    return tuple(check._replace(from_cards=point) for check in checks)


def _is_laid_out(ladder: Ladder) -> bool:
    """The layout is exact wherever it is checked, so it ends a ladder."""
    return any(checks[0].form == Form.LAYOUT for checks in ladder.rules)


def _can_finish(ladder: Ladder) -> bool:
    return reaches(ladder.wins, GOAL) or not _is_laid_out(ladder)

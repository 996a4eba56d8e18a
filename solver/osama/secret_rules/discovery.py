"""Learn rules from some games, prove them sound, and measure them on others."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from osama.batch.stats import Mean, Rate
from osama.batch.workers import in_order
from osama.deals.shuffled import RandomDeals
from osama.engine.compositions import all_compositions, counts_of
from osama.game.defaults import DISCOVERY_GAMES, MOST_RULES, SEED
from osama.game.rules import STANDARD, Rules
from osama.secret_rules.candidates import Experience, candidates
from osama.secret_rules.card import RuleCard
from osama.secret_rules.forms import PASSES, Check, Checker, Checks, Form, table_of
from osama.secret_rules.ladders import GOAL, LadderSearch, reaches
from osama.secret_rules.offers_met import UNSEEN, OffersMet, offers_met
from osama.secret_rules.rule import SecretRule
from osama.secret_rules.steps import how_text
from osama.secret_rules.wording import example_text, rule_reason, rule_text

FIRST_LESSON = 10**15
"""Rules are learned from a seed's deals from this number on, far beyond the deals that they are measured on."""
WATCHED_GAMES, LEARNING_GAMES = 2000, 100_000
EFFORT_GAMES = 20_000  # at most; steps are counted at every offer, and not only at the fatal ones


def discover(
    rules: Rules | None = None,
    games: int = DISCOVERY_GAMES,
    seed: int = SEED,
    *,
    most_rules: int = MOST_RULES,
    jobs: int | None = None,
) -> RuleCard:
    """Find rules that keep a player from fatal moves. None forbids a safe move: each is checked on all there are.

    The card has the first `most_rules` of them. They are measured on the seed's first `games` deals, and learned from
    others, so `games` does not change them. The card's `never_counting` is for a player who does not count cards.
    """
    rules = rules or STANDARD
    student = Student(rules, seed, jobs)
    trial = RandomDeals(games, seed, rules)
    compositions, is_safe = all_compositions(rules)
    safe = compositions[is_safe]

    def ladder(floor: int) -> tuple[tuple[SecretRule, ...], OffersMet]:
        found, lessons = student.learn(floor)
        checker = student.checker(*found)
        for failed, _ in in_order(checker.make, np.array_split(safe, 16), jobs):
            if (failed != PASSES).any():
                raise AssertionError("a rule forbids a safe move")
        fatal = offers_met(trial, floor, jobs=jobs)
        every = offers_met(replace(trial, count=min(games, EFFORT_GAMES)), floor, only_fatal=False, jobs=jobs)
        rungs = range(1, min(most_rules, len(found)) + 1)
        return tuple(_measured(student, found[:rung], lessons, fatal, every) for rung in rungs), fatal

    counting, fatal = ladder(0)
    waiting, fatal_when_waiting = ladder(student.floor)
    plain, exact = fatal.plain_wins(), fatal.exact_wins()
    card = RuleCard(rules, student.seen.last_card, counting, plain, exact, seed, len(compositions), student.seen.order)
    return replace(card, never_counting=replace(card, rules=waiting, exact_wins=fatal_when_waiting.exact_wins()))


class Student:
    """Watches plain play, and then tries rules on more games, in which only the fatal moves are pointed out."""

    def __init__(self, rules: Rules, seed: int, jobs: int | None) -> None:
        self.rules, self._jobs = rules, jobs
        self._deals = RandomDeals(LEARNING_GAMES, seed, rules, FIRST_LESSON)
        self._watched = replace(self._deals, count=WATCHED_GAMES)
        self.seen = Experience.of(self._watched)
        self._candidates = candidates(self.seen)
        self._partners = table_of(self.seen.triplets, self.seen.order)

    def checker(self, *rules: Checks) -> Checker:
        return Checker([check for checks in rules for check in checks], self._partners)

    @cached_property
    def floor(self) -> int:
        """The fewest cards that a player who does not count may leave during the first stock, and still reach GOAL."""
        size = len(self.rules.deck)
        for floor in range(size % 3 + 3, size, 3):
            if reaches(offers_met(self._deals, floor, jobs=self._jobs).exact_wins(), GOAL):
                return floor
        return size

    def search(self, floor: int = 0) -> LadderSearch:
        fatal = offers_met(self._deals, floor, jobs=self._jobs)
        every = offers_met(self._watched, floor, only_fatal=False)
        return LadderSearch(self._candidates, self._partners, fatal, every, self._jobs)

    def learn(self, floor: int) -> tuple[tuple[Checks, ...], OffersMet]:
        """The best rules, and the fatal offers that they were learned from."""
        search = self.search(floor)
        given = [(Check(Form.WAIT, (), number=floor),)] if floor else []
        return search.best(*given).rules, search.fatal


def _measured(
    student: Student, rules: tuple[Checks, ...], lessons: OffersMet, fatal: OffersMet, every: OffersMet
) -> SecretRule:
    """The last of some rules, with what it does alone and after the others."""
    checks = rules[-1]
    alone, earlier = student.checker(checks), student.checker(*rules[:-1])
    # The fatal moves that plain play makes are exactly the first fatal offer of each game.
    is_first = (np.diff(fatal.game, prepend=-1) > 0) & (fatal.before != UNSEEN)
    catches, _ = fatal.judge(alone)
    if checks[0].form == Form.WAIT:
        steps = (every.before == UNSEEN).astype(np.int64)
        example = f"With {checks[0].number} cards in play, only deal until the first stock is out."
    else:
        _, steps_alone = every.judge(alone)
        refused_earlier, _ = every.judge(earlier)
        steps = steps_alone * ~refused_earlier
        example = _example(checks, alone, earlier, lessons)
    caught_earlier, _ = fatal.judge(earlier)
    by_game = np.bincount(every.game, steps, every.games)
    effort = Mean(every.games, float(by_game.sum()), float(by_game @ by_game))
    return SecretRule(
        checks,
        rule_text(checks),
        rule_reason(checks[0], student.rules),
        example,
        Rate(int(catches[is_first].sum()), int(is_first.sum())),
        fatal.wins(catches | caught_earlier),
        round(float(by_game.mean()), 1),
        effort.interval and (round(effort.interval[0], 1), round(effort.interval[1], 1)),
        how_text(checks),
    )


def _example(checks: Checks, alone: Checker, earlier: Checker, met: OffersMet) -> str:
    """A move with as few cards as possible that this rule forbids and the earlier ones allow."""
    caught, _ = met.judge(alone)
    caught_earlier, _ = met.judge(earlier)
    new = np.flatnonzero(caught & ~caught_earlier)
    offer = new[met.cards[new].argmin()]
    before, after = counts_of(met.before[[offer]])[0], met.left[met.leaves[offer]]
    return example_text(before, before - after, checks[alone.first_failed(after)])

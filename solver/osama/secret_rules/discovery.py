"""Pick rules one at a time, and measure them on games that they were not picked on."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from osama.batch.stats import Rate
from osama.batch.workers import in_order
from osama.deals.shuffled import RandomDeals
from osama.engine.compositions import all_compositions, counts_of
from osama.engine.kernels import Ints
from osama.game.cards import values_of
from osama.game.defaults import DISCOVERY_GAMES, MOST_RULES, SEED
from osama.game.rules import STANDARD, Rules
from osama.secret_rules.candidates import Arithmetic, candidates
from osama.secret_rules.card import RuleCard, SecretRule
from osama.secret_rules.fatal_offers import FatalOffers, fatal_offers
from osama.secret_rules.forms import EFFORT, PASSES, Check
from osama.secret_rules.wording import breach, rule_reason, rule_text, spell_counts

Flags = NDArray[np.bool_]

MOST_CHECKS = 10
LEARNING_GAMES = 300_000
LEAST_GAIN = 30  # of those games: a rule worth under a hundredth of a point is not worth learning
SENTENCE_EFFORT = 30
"""What remembering one more rule costs, in the units of EFFORT. It makes a few full rules beat many slight ones."""


def discover(
    rules: Rules = STANDARD,
    games: int = DISCOVERY_GAMES,
    seed: int = SEED,
    *,
    most_rules: int = MOST_RULES,
    jobs: int | None = None,
) -> RuleCard:
    """Find rules that keep a player from fatal moves. None forbids a safe move: each is checked on all there are.

    Win rates are measured on the seed's first `games` deals, and the rules are learned from those after them.
    """
    compositions, is_safe = all_compositions(rules)
    arithmetic = Arithmetic.of(compositions[is_safe])
    lessons = fatal_offers(RandomDeals(LEARNING_GAMES, seed, rules, first=games + 1), jobs)
    picked = _pick_rules(arithmetic, lessons, most_rules, jobs)

    checker = arithmetic.checker([check for checks in picked for check in checks])
    if any(
        (found != PASSES).any()
        for found in in_order(checker.first_failed, np.array_split(compositions[is_safe], 16), jobs)
    ):
        raise AssertionError("a rule forbids a safe move")

    trial = fatal_offers(RandomDeals(games, seed, rules), jobs)
    keys, kind = np.unique(trial.dead, return_inverse=True)
    is_first = (np.diff(trial.game, prepend=-1) > 0) & (trial.dead > 0)  # greedy makes exactly these
    caught = np.zeros(len(kind), bool)
    rungs: list[SecretRule] = []
    for checks in picked:
        catches = _catches(arithmetic, keys, checks)[kind]
        rungs.append(
            SecretRule(
                tuple(checks),
                rule_text(checks, arithmetic.last_card),
                rule_reason(checks, sum(values_of(rules.deck)), len(rules.deck) // 3, rules.target),
                _example(arithmetic, checks, lessons, picked[: len(rungs)]),
                Rate(int(catches[is_first].sum()), games - trial.wins(np.zeros_like(caught))),
                Rate(trial.wins(caught := caught | catches), games),
            )
        )
    plain, exact = (Rate(trial.wins(flags), games) for flags in (np.zeros_like(caught), trial.dead > 0))
    return RuleCard(rules, arithmetic.last_card, tuple(rungs), plain, exact, seed, len(compositions))


def _pick_rules(arithmetic: Arithmetic, lessons: FatalOffers, most: int, jobs: int | None) -> list[list[Check]]:
    """Each time, draft the best rule of each form, and keep the one that adds most wins for its effort."""
    keys, kind = np.unique(lessons.dead, return_inverse=True)
    families = [checks for checks in candidates(arithmetic).values() if checks]
    catch = partial(_catches, arithmetic, keys)
    tables = [np.array(list(in_order(catch, ([check] for check in checks), jobs))) for checks in families]
    caught = np.zeros(len(keys), bool)
    picked: list[list[Check]] = []
    for _ in range(most):
        drafts: list[tuple[float, list[Check], Flags]] = []
        for checks, table in zip(families, tables, strict=True):
            if chosen := _cover(table, caught, lessons.game, kind):
                after = caught | table[chosen].any(axis=0)
                effort = (SENTENCE_EFFORT if picked else 0) + len(chosen) * EFFORT[checks[0].form]
                gain = lessons.wins(after[kind]) - lessons.wins(caught[kind])
                if gain >= LEAST_GAIN:
                    drafts.append((gain / effort, [checks[index] for index in sorted(chosen)], after))
        if not drafts:
            break
        _, best, caught = max(drafts, key=lambda draft: draft[0])
        picked.append(best)
    return picked


def _cover(table: Flags, caught: Flags, game: Ints, kind: Ints) -> list[int]:
    """Greedy weighted set cover: the rows of a table, up to a rule's worth, that catch what loses most games."""
    chosen: list[int] = []
    while len(chosen) < MOST_CHECKS:
        loose = ~caught[kind]
        game, kind = game[loose], kind[loose]
        # A lost game's blame is shared among its fatal offers, in whole numbers so that ties fall the same everywhere.
        blame = np.bincount(kind, 840 // np.bincount(game)[game], len(caught))
        gains = table[:, blame > 0] @ blame[blame > 0]
        if not gains.max():
            break
        chosen.append(int(gains.argmax()))
        caught = caught | table[chosen[-1]]
    return chosen


def _catches(arithmetic: Arithmetic, keys: Ints, checks: list[Check]) -> Flags:
    caught: Flags = arithmetic.checker(checks).first_failed(counts_of(keys)) != PASSES
    return caught & (keys > 0)


def _example(arithmetic: Arithmetic, checks: list[Check], met: FatalOffers, earlier: Sequence[list[Check]]) -> str:
    """A move with as few cards as possible that this rule forbids and the earlier ones allow."""
    keys, places = np.unique(met.dead, return_index=True)
    new = _catches(arithmetic, keys, checks) & ~_catches(
        arithmetic, keys, [check for rule in earlier for check in rule]
    )
    moves = places[new]
    move = moves[counts_of(met.dead[moves]).sum(axis=1).argmin()]
    before, after = counts_of(np.array([met.before[move], met.dead[move]]))
    failed = checks[arithmetic.checker(checks).first_failed(after[None].copy())[0]]
    cards, triplet = spell_counts(before), spell_counts(before - after)
    return f"With {cards} in play, do not take {triplet}: that leaves {breach(failed)}."

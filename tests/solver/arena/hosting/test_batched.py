"""Strategies that take the views of many games at once."""

import io
from typing import Annotated

import numpy as np
import pytest

import osama
from support import VARIANTS


def whimsical(view, odds: Annotated[int, range(2, 9)] = 3):
    if view.rng.below(odds) == 0 or view.upcoming[1:] == (10,):
        return None
    return next((move for move in view.moves[::-1] if not view.is_fatal(move)), None)


def whimsical_many(views, odds: Annotated[int, range(2, 9)] = 3):
    safe = np.column_stack([views.moves[:, move] & ~views.is_fatal(move) for move in range(4)])
    deals_on = (views.rng.below(odds) == 0) | (views.upcoming[:, 1] == 10) | ~safe.any(axis=1)
    return np.where(deals_on, 4, 3 - safe[:, ::-1].argmax(axis=1))


ONE, MANY = osama.sees(2)(whimsical), osama.sees(2)(osama.batched(whimsical_many))


def records(strategy, games, **options):
    stream = io.BytesIO()
    osama.compare({"it": strategy}, games, output=stream, format="csv", **options)
    return stream.getvalue()


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[11]], ids=str)
@pytest.mark.lengthy
def test_it_plays_the_same_games_as_its_plain_twin_on_any_workers(rules):
    assert (
        records(MANY, 600, rules=rules, jobs=1)
        == records(MANY, 600, rules=rules, jobs=3)
        == records(ONE, 600, rules=rules)
    )


@pytest.mark.slow
def test_it_works_wherever_a_strategy_does():
    assert osama.replay(MANY, 5).turns == osama.replay(ONE, 5).turns
    assert osama.review(MANY, 10).split == osama.review(ONE, 10).split
    assert osama.tune(MANY, 48, max_passes=2).trials == osama.tune(ONE, 48, max_passes=2).trials
    assert {each.check: each.passed for each in osama.check(MANY)}["batches faithfully"]
    first = osama.batched(lambda views: views.action_mask.argmax(axis=1))
    assert records(first, 52_000) == records("greedy", 52_000)
    assert records(first, 300, luck=True) == records("greedy", 300, luck=True)


@pytest.mark.lengthy
def test_check_finds_one_whose_games_depend_on_each_other():
    by_place = osama.batched(lambda views: np.where(np.arange(len(views)) % 2, 4, views.action_mask.argmax(axis=1)))
    assert not {each.check: each.passed for each in osama.check(by_place)}["batches faithfully"]


def test_one_that_fails_only_on_many_views_is_told_so():
    @osama.batched
    def forgetful(views):
        return views.action_mask.argmax(axis=1) if views.stock_size >= 0 else None

    (standing,) = osama.compare([forgetful], 250).standings
    assert (standing.failures[0].kind, bool(standing.retired)) == ("raised in a batch", True)
    assert "truth value of an array" in standing.failures[0].message

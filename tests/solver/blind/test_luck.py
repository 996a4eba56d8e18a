"""Luck averages exactly zero for a blind player, whatever rates the positions."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama import Position
from osama.blind.luck import LEAST_LUCK, MOST_LUCK, Effort, Rater
from osama.blind.network import SIZE, Network, shipped_network
from support import VARIANTS, values

NONSENSE = Network.over(np.random.default_rng(1).normal(0, 0.3, SIZE).astype(np.float32)).for_play()


@st.composite
def small_decks(draw):
    """Rules, and seven safe cards of them; or six, with jokers."""
    rules = draw(st.sampled_from([VARIANTS[0], VARIANTS[1], VARIANTS[10]]))
    triplets = st.lists(st.sampled_from(rules.triplets), min_size=2, max_size=2)
    cards = triplets.map(lambda two: [*two[0], *two[1], *filter(None, [rules.osama])])
    return rules, draw(cards.filter(lambda cards: all(cards.count(v) <= rules.composition[v] for v in cards)))


def luck_of(rater, decks, choose, rules):
    """Of each deck's first pass, as a player plays it."""
    lines = np.zeros((len(decks), 18), np.uint8)
    for line, deck in zip(lines, decks, strict=True):
        position, steps = Position.start([osama.Card(value) for value in deck], rules), 0
        while (choice := choose(position)) or position.stock:
            if choice:
                line[steps], steps = 4 * position.dealt + choice, steps + 1
            position = position.after(choice)
    return rater.luck_of_cards(np.array(decks, np.uint8), lines).sum(axis=1)


def whimsical(position):
    """A blind player with no sense at all."""
    choices = (*position.moves, None)
    return choices[hash(values(position.lineup)) % len(choices)]


def knowing(position):
    line = osama.best_line(position)
    return line[0].move if line and line[0].dealt == position.dealt else None


@settings(max_examples=15)
@given(small_decks(), st.sampled_from([Effort(), Effort(0, 0), Effort(2, 9)]), st.booleans())
def test_over_every_order_of_a_small_deck_a_blind_players_luck_is_zero(deck, effort, is_nonsense):
    rules, cards = deck
    rater = Rater.of(NONSENSE if is_nonsense else shipped_network(), rules, effort)
    assert luck_of(rater, sorted(set(permutations(cards))), whimsical, rules).mean() == pytest.approx(0, abs=1e-12)


@pytest.mark.lengthy
def test_it_is_zero_even_where_nonsense_ratings_run_into_its_bounds():
    """The last seven cards of whole deals, in every order. Their luck so far differs, so some are at a bound."""
    rater, at_a_bound = Rater.of(NONSENSE, osama.STANDARD, Effort(0, 0)), 0
    for deal in osama.RandomDeals(12):
        cards = values(deal.cards)
        decks = np.array([cards[:-7] + end for end in sorted(set(permutations(cards[-7:])))], np.uint8)
        luck = rater.luck_of_cards(decks, np.zeros((len(decks), 18), np.uint8))
        assert luck[:, -7:].sum(axis=1).mean() == pytest.approx(0, abs=1e-12)
        so_far = luck.cumsum(axis=1)
        assert LEAST_LUCK - 1e-9 < so_far.min() <= so_far.max() < MOST_LUCK + 1e-9
        at_a_bound += np.isclose(so_far[:, -7:-2, None], [LEAST_LUCK, MOST_LUCK]).any()
    assert at_a_bound


def test_a_player_who_knows_the_order_is_lucky():
    decks = [values(deal.cards) for deal in osama.RandomDeals(20)]
    rater = Rater.of(shipped_network(), osama.STANDARD, Effort())
    assert luck_of(rater, decks, knowing, osama.STANDARD).mean() > 0.5


def test_with_exact_ratings_the_best_players_score_is_the_same_for_every_order():
    def best(position):
        return max(position.choices or [None], key=lambda choice: osama.chance_after(position, choice))

    def wins(deck):
        position = Position.start([osama.Card(value) for value in deck])
        while position.choices:
            position = position.after(best(position))
        return position.is_won

    decks = [(4, 9, 2, 1, 10, *end) for end in sorted(permutations([7, 3, 5, 10, 9]))]
    rater = Rater.of(shipped_network(), osama.STANDARD, Effort())
    outcomes = np.array([wins(deck) for deck in decks])
    assert 0 < outcomes.mean() < 1
    assert np.ptp(outcomes - luck_of(rater, decks, best, osama.STANDARD)) < 1e-9

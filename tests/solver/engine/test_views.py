"""Views are held to View, row by row."""

import numpy as np
import pytest

import osama
from osama import Move, Position, View, Views
from support import VARIANTS

SOME_VARIANTS = [VARIANTS[0], VARIANTS[1], VARIANTS[10]]


def singles(rules, sees=0, deals=4):
    """Every view in some careless first passes, dead ones included, and the longest lineup that there can be."""
    found = [View.of(Position((), rules.deck, 0, rules).deal(len(rules.deck)))]
    for deal in osama.RandomDeals(deals, 3, rules):
        position = Position.start(deal)
        while position.choices:
            found.append(View.of(position, 1 + len(found) % 2, sees))
            position = position.after(position.choices[len(found) % 5 // 4 % len(position.choices)])
    return found


def alike(one, other):
    return one._replace(rng=None) == other._replace(rng=None)


@pytest.mark.parametrize("rules", SOME_VARIANTS, ids=str)
def test_every_attribute_is_the_views(rules):
    ones = singles(rules, sees=2)
    views = Views.of(ones)
    assert all(alike(*pair) for pair in zip(views, ones, strict=True))
    for name in ("stock_size", "cards_left", "is_safe", "pass_number"):
        assert getattr(views, name).tolist() == [getattr(one, name) for one in ones]
    assert views.composition.tolist() == [list(one.composition) for one in ones]
    assert views.action_mask.tolist() == [[*(move in one.moves for move in Move), True] for one in ones]
    reversed_lineups = [
        row[:length].tolist() for row, length in zip(views.lineup_reversed, views.lineup_length, strict=True)
    ]
    assert reversed_lineups == [list(one.lineup[::-1]) for one in ones]
    with pytest.raises(ValueError, match="read-only"):
        views.lineup[0, 0] = 1


@pytest.mark.parametrize("rules", SOME_VARIANTS, ids=str)
def test_every_helper_is_the_views_and_changes_nothing_where_it_does_not_apply(rules):
    ones = singles(rules, sees=2)
    views = Views.of(ones)
    for given in [*range(5), np.arange(len(ones)) % 5]:
        each = np.broadcast_to(given, len(ones)).tolist()
        rows = zip(ones, each, views.after(given), views.triplet(given), views.is_fatal(given), strict=True)
        for one, move, after, triplet, is_fatal in rows:
            expected = (
                (one.after(move), one.triplet(move), one.is_fatal(move))
                if move in one.moves
                else (one, (0, 0, 0), False)
            )
            assert (alike(after, expected[0]), tuple(triplet), is_fatal) == (True, *expected[1:])
    for given in [*range(11), np.arange(len(ones)) % 11]:
        each = np.broadcast_to(given, len(ones)).tolist()
        for one, value, dealt in zip(ones, each, views.dealing(given), strict=True):
            assert alike(dealt, one.dealing(value) if 1 <= value <= 10 and one.unseen[value] else one)


@pytest.mark.parametrize("helper", ["after", "triplet", "is_fatal", "dealing"])
def test_what_is_no_action_or_value_is_refused(helper):
    views = Views.of([View.of("ms:617")] * 2)
    for given in [-1, 11 if helper == "dealing" else 5, 0.5, np.nan, [1, 99], "1", None, [True, False]]:
        with pytest.raises(osama.IllegalError, match="is a whole number from 0 to"):
            getattr(views, helper)(given)
    with pytest.raises(osama.MalformedError, match="one for each of the 2 views"):
        getattr(views, helper)([1, 1, 1])


def test_every_row_has_random_numbers_of_its_own():
    made = Views.of([View.of("ms:617")] * 20)
    rebuilt = Views.from_arrays(made.lineup, made.unseen)
    fewer = Views.from_arrays(made.lineup[:7], made.unseen[:7])
    for views in (Views.concatenate([fewer, rebuilt, made, made]), made, rebuilt):
        assert len({*views.rng.random(), *views.rng.random()}) == 2 * len(views)


def test_views_of_different_games_keep_their_random_numbers():
    ones = [View.of("ms:617")._replace(rng=osama.Rng(stream)) for stream in (5, -6, 7)]
    assert Views.of(ones).rng.random().tolist() == [one.rng.random() for one in ones]


def test_the_networks_chance_points_to_the_estimate():
    with pytest.raises(TypeError, match=r"for Views, use osama\.estimate"):
        osama.network_chance(Views.of([View.of("ms:617")]))


def test_a_strategy_that_is_not_marked_as_batched_is_told_so():
    with pytest.raises(osama.StrategyError, match=r"is @osama\.batched missing"):
        osama.positions(lambda views: views.action_mask.argmax(axis=1), 1)
    with pytest.raises(osama.StrategyError) as failure:
        osama.positions(lambda view: view.nonsense, 1)
    assert "batched missing" not in str(failure.value)


def test_they_can_be_picked_from_and_joined():
    views = Views.of(singles(VARIANTS[0], sees=1))
    offering = views.moves.any(axis=1)
    joined = Views.concatenate([views[offering], views[::-1][:3], views[:0]])
    assert all(
        alike(*pair)
        for pair in zip(joined, [*(each for each in views if each.moves), *list(views)[:-4:-1]], strict=True)
    )
    assert (len(Views.of([])), views[:0].lineup.shape) == (0, (0, 52))


@pytest.mark.parametrize(
    ("lineup", "unseen"),
    [
        ([9] * 5, [0] * 11),
        ([11], [0] * 11),
        ([1, 0, 2], [0] * 11),
        ([1.5], [0] * 11),
        ([1], [0, 4, *[0] * 9]),
        ([1], [0]),
    ],
)
def test_cards_that_one_deck_lacks_are_refused(lineup, unseen):
    with pytest.raises(osama.OsamaError):
        Views.from_arrays([lineup], [unseen])


@pytest.mark.parametrize(
    ("sees", "options"), [(0, {}), (0, {"deepen": False}), (0, {"budget": 500}), (2, {"depth": 0})]
)
def test_the_estimate_of_many_is_that_of_each(sees, options):
    ones = singles(VARIANTS[0], sees, deals=3)[1:]
    found = osama.estimate(Views.of(ones), **options)
    for one, chances, passes, action in zip(ones, *found, strict=True):
        ranked = {4 if each.move is None else each.move: each for each in osama.estimate(one, **options)}
        assert action == next(iter(ranked), 4)
        for column in range(5):
            absent = (0, np.inf) if column in (*one.moves, 4) else (np.nan, np.nan)
            np.testing.assert_equal(
                (chances[column], passes[column]), ranked[column][1:] if column in ranked else absent
            )

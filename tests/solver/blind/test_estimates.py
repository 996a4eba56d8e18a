import numpy as np
import pytest

import osama
from osama import Position, View
from support import VARIANTS


def turns_of_safe(rules, stocks, deals):
    for deal in osama.RandomDeals(deals, 2, rules):
        position = Position.start(deal.cards, rules)
        while position.stock:
            if position.moves and len(position.stock) in stocks:
                yield position
            position = position.after(next((m for m in position.moves if position.remove(m).is_safe), None))


def chances(position):
    return {choice: float(osama.chance_after(position, choice)) for choice in position.choices}


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[1], VARIANTS[10]], ids=str)
def test_near_the_end_the_estimate_is_the_exact_chance_but_for_near_ties(rules):
    errors = []
    for position in turns_of_safe(rules, range(1, 7), 60):
        exact, estimates = chances(position), osama.estimate(View.of(position))
        safe = [move for move in position.moves if position.remove(move).is_safe]
        assert {each.move for each in estimates} == {*safe, None}
        errors += [exact[each.move] - each.chance for each in estimates]
    assert len(errors) > 100
    assert -1e-9 < min(errors) <= max(errors) < 0.02
    assert np.mean(errors) < 0.001


def test_the_estimate_follows_the_exact_chance_beyond_the_exact_search():
    pairs = []
    for position in turns_of_safe(VARIANTS[0], [8], 150):
        exact = chances(position)
        pairs += [(exact[each.move], each.chance) for each in osama.estimate(View.of(position))]
    exact, estimated = np.array(pairs).T
    assert len(pairs) > 60
    assert np.abs(exact - estimated).mean() < np.abs(exact - exact.mean()).mean() / 5


@pytest.mark.slow
def test_a_fresh_deal_is_rated_at_what_the_champion_wins():
    (fresh,) = osama.estimate(View.of(Position((), osama.STANDARD.deck, 0)))
    result = osama.compare(["champion", "lookahead"], 800, seed=2)
    low, high = result["champion"].first_pass_wins.interval
    assert low < fresh.chance < high
    assert (result["champion"].sees, result["champion"].wins.value) == (0, 1)
    assert result["champion"].passes.interval[1] < result["lookahead"].passes.interval[0]


def test_a_dead_position_has_no_safe_choice():
    assert osama.estimate(View.of(Position.start(osama.parse_cards("2 4 5 9 T T T")))) == []

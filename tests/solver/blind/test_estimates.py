from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import osama
from osama import Position, View
from osama.blind.expectimax import new_workspace, outlook_of
from osama.blind.network import SHIPPED, Network, load_weights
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


def test_with_up_to_nine_cards_to_come_the_champion_makes_the_best_choice_but_for_near_ties():
    lost = []
    for position in turns_of_safe(VARIANTS[0], [7, 8, 9], 100):
        exact = chances(position)
        lost.append(max(exact.values()) - exact[osama.estimate(View.of(position))[0].move])
    assert len(lost) > 80
    assert np.mean(lost) < 0.0002


def test_seeing_the_whole_stock_it_knows_which_choices_win():
    verdicts = []
    for position in turns_of_safe(VARIANTS[0], [10, 14], 100):
        for each in osama.estimate(View.of(position, sees=14)):
            after = position.after(each.move)
            verdicts.append(after.play(osama.best_line(after)).is_won)
            assert each.chance == verdicts[-1]
    assert 10 < sum(verdicts) < len(verdicts) - 10


def test_a_card_seen_that_the_stock_lacks_is_passed_over():
    view = View.of(Position(osama.parse_cards("T 2 3"), osama.parse_cards("5 7 T 3 4 6 T"), 45), sees=2).dealing(7)
    assert (view.upcoming, view.unseen[7]) == ((), 0)
    assert osama.estimate(view._replace(upcoming=(7,))) == osama.estimate(view) != []


@pytest.mark.slow
def test_each_card_seen_helps_the_champion():
    result = osama.compare(["champion:k=4", "champion:k=1", "peek:k=1"], 800, max_passes=1)
    assert [(each.name, each.sees) for each in result.ranking] == [(e.name, e.sees) for e in result.standings]
    assert [each.sees for each in result.standings] == [4, 1, 1]
    assert all(each.is_real for each in result.neighbours)


def test_the_network_follows_the_exact_chance():
    pairs = []
    for position in turns_of_safe(VARIANTS[0], [8], 150):
        exact = chances(position)
        pairs += [(exact[each.move], each.chance) for each in osama.estimate(View.of(position), depth=2, deepen=False)]
    exact, estimated = np.array(pairs).T
    assert len(pairs) > 60
    assert np.abs(exact - estimated).mean() < np.abs(exact - exact.mean()).mean() / 5


@pytest.mark.slow
def test_a_fresh_deal_is_rated_at_what_a_search_of_one_card_wins():
    """That is how the network was trained. The champion searches deeper, and so does better than it expects."""
    (fresh,) = osama.estimate(View.of(Position((), osama.STANDARD.deck, 0)))
    shallow = {"shallow": lambda view: osama.estimate(view, deepen=False)[0].move}
    low, high = osama.compare(shallow, 1500, seed=2, max_passes=1)["shallow"].first_pass_wins.interval
    assert low < fresh.chance < high


@pytest.mark.slow
def test_the_champion_wins_every_game_and_sooner_than_lookahead():
    result = osama.compare(["champion", "lookahead"], 800, seed=2)
    assert (result["champion"].sees, result["champion"].wins.value) == (0, 1)
    assert result["champion"].passes.interval[1] < result["lookahead"].passes.interval[0]


def test_a_dead_position_has_no_safe_choice():
    assert osama.estimate(View.of(Position.start(osama.parse_cards("2 4 5 9 T T T")))) == []


@pytest.mark.parametrize("budget", [300, 2000, 20_000])
def test_an_estimate_does_not_depend_on_earlier_calls(budget):
    views = [View.of(position) for position in turns_of_safe(VARIANTS[0], range(1, 12), 25)]

    def estimates(views):
        return [osama.estimate(view, budget=budget) for view in views]

    with ThreadPoolExecutor(1) as fresh:
        first = fresh.submit(estimates, views).result()
        assert first == estimates(views[::-1])[::-1] == estimates(views)


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[1], VARIANTS[10]], ids=str)
@pytest.mark.lengthy
def test_whole_number_weights_rate_as_the_trained_ones_do_even_on_the_strangest_lineups(rules):
    trained = Network.over(load_weights(SHIPPED))
    works = [new_workspace(network, rules) for network in (trained, trained.for_play())]
    positions = list(turns_of_safe(rules, range(4, 50), 10))
    for deck in (rules.deck, rules.deck[::-1]):
        positions += [Position((), deck, 0, rules).deal(dealt) for dealt in range(48)]
    for view in map(View.of, positions):
        exact, rounded = (outlook_of(work, bytes(view.lineup), bytes(view.unseen), 0, False) for work in works)
        assert rounded == pytest.approx(exact, abs=0.02)

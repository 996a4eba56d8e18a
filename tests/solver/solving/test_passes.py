import pytest

import osama
from osama import Position
from support import CLEAN, REFERENCE, values

UNWINNABLE = [row["deal"] for row in REFERENCE if row["kind"] == "unwinnable"]


def test_a_winnable_deal_takes_one_pass():
    game = osama.solve_game(CLEAN[0], passes=5)
    assert game.won
    assert game.lines == (osama.solve(CLEAN[0]).line,)


def test_one_pass_leaves_what_solve_leaves():
    game = osama.solve_game(CLEAN[1], passes=1)
    assert not game.won
    assert len(game.left) == 7


def test_games_replay_and_look_past_the_smallest_end_state():
    detours = 0
    for index, deal in enumerate(UNWINNABLE, 1):
        game = osama.solve_game(deal, passes=4, seed=9, index=index)
        first, second = game.stocks
        left = Position.start(first).play(game.lines[0]).cards
        assert second == osama.reshuffled(left, 9, index, 2)
        assert Position.start(second).play(game.lines[1]).is_won
        detours += game.lines[0] != osama.solve(deal).line
    assert detours > 0


@pytest.mark.slow
def test_a_third_pass_is_played_only_if_no_second_wins():
    deal = "A A A A 2 2 2 2 4 4 4 4 7 7 7 7 T T T T T T T T T T T T T T T T 3 3 3 3 5 5 5 5 6 6 6 6 8 8 8 8 9 9 9 9"
    cards = osama.parse_deal(deal).cards
    start = Position.start(cards)
    endings = [start.play(line).cards for line in osama.end_states(start)]
    for seed in range(12):
        seconds = [Position.start(osama.reshuffled(left, seed, 1, 2)) for left in endings]
        in_two = any(second.play(osama.best_line(second)).is_won for second in seconds)
        game = osama.solve_game(cards, passes=6, seed=seed)
        assert game.won
        assert (len(game.lines) == 2) == in_two


def test_a_reshuffle_depends_on_the_values_left_and_not_on_their_order_or_suits():
    one, other = osama.parse_cards("2C 4D 4S KH 5C 5D TS"), osama.parse_cards("QD 5H 5S JC 4C 4H 2S")
    orders = {values(osama.reshuffled(one, seed, 1, 2)) for seed in range(20)}
    assert orders == {values(osama.reshuffled(other, seed, 1, 2)) for seed in range(20)}
    assert len(orders) > 15

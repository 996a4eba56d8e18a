import re
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import assume, given, settings

import osama
from osama import Move, Position, Rules
from support import CLEAN, can_win, small_positions


def chance_of_dealing(position):
    stock = position.stock
    tops = [position._replace(stock=(card, *stock[:place], *stock[place + 1 :])) for place, card in enumerate(stock)]
    return sum(chance(top.deal()) for top in tops) / len(stock) if stock else Fraction(0)


@cache
def chance(position):
    if position.is_won:
        return Fraction(1)
    return max([chance_of_dealing(position), *(chance(position.remove(move)) for move in position.moves)])


@settings(max_examples=150)
@given(small_positions(most_triplets=4))
def test_exact_chances_agree_with_plain_expectimax(position):
    assume(len(position.stock) <= 5)
    assert osama.exact_chance(position) == chance(position)


def late_positions(stock):
    """Positions from real wins with a choice to make and at most this many cards to come."""
    for deal in osama.RandomDeals(25, seed=4):
        for position, _, _ in Position.start(deal.cards).walk(osama.solve(deal).line):
            if len(position.stock) <= stock:
                yield position, [card for card in deal.cards if card not in position.cards]


def test_with_the_stock_known_each_choice_is_judged_exactly():
    verdicts = set()
    for position, _ in late_positions(12):
        for option in osama.hint(position.lineup, stock=position.stock).options:
            ends_pass = option.move is None and not position.stock
            assert option.wins == (not ends_pass and can_win(position.after(option.move)))
            assert option.fatal == (option.move is not None and not position.remove(option.move).is_safe)
            assert option.fatal or position.play(option.line).is_won == option.wins
            verdicts.add((option.wins, option.fatal))
    assert verdicts == {(True, False), (False, False), (False, True)}


def test_with_a_small_stock_face_down_each_choice_has_its_chance():
    for position, discarded in late_positions(4):
        *moves, dealing = osama.hint(position.lineup, discarded).options
        assert [option.chance for option in moves] == [chance(position.remove(move)) for move in position.moves]
        assert dealing.chance == chance_of_dealing(position)


def test_a_large_stock_face_down_gives_estimates():
    options = osama.hint("3 7 9 7 9 K", "5 K 5").options
    assert [(o.move, o.fatal, o.chance) for o in options] == [(Move.LLR, False, None), (None, False, None)]
    assert all(0.1 < option.estimate < 0.3 for option in options)
    with pytest.raises(osama.LimitError):
        osama.exact_chance(Position.start(Rules().deck))


def test_taking_the_last_ten_is_fatal(command):
    said = command("hint", "--lineup", "2 5 K 5", "--discarded", "T " * 15).stdout
    assert "RRR  5 K 5     fatal: that leaves no ten to be Osama" in said


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ({"lineup": "5 5 5 2", "discarded": "5 K 5"}, "only 4 of 5, but 5"),
        ({"lineup": "K K K K K"}, "only 4 of K"),
        ({"lineup": "5H 5H 2C 3C"}, "only 1 of 5H"),
        ({"lineup": "T " * 17}, "only 16 of cards worth ten"),
        ({"lineup": "2 3 4 5", "discarded": "5 K"}, "three at a time"),
        ({"lineup": "2 3 4 5", "discarded": "5 K 6"}, "do not split"),
        ({"lineup": "2 3"}, "starts with 4"),
        ({"lineup": "2 3 4 JK"}, "--jokers"),
        ({"lineup": "2 3 4 5", "discarded": "5 K 5", "stock": "7"}, "not the whole deck"),
        ({"lineup": CLEAN[0][:11], "stock": CLEAN[0][21:]}, "the whole stock"),
        ({"lineup": "2 3 4 Z"}, "'Z' is not a card"),
    ],
)
def test_an_impossible_position_is_refused(position, reason):
    with pytest.raises(osama.OsamaError, match=reason):
        osama.hint(**position)


LONG = "T T T T T T T T T T T T T T T T A 2 7 A 3 6 A 4 5 2 3 5 2 9 9 3 8 9 4 8 8 6 7 7 4 6 5"


def test_a_search_that_would_take_too_long_gives_marked_estimates(command):
    taking, dealing = osama.hint(LONG, "").options
    assert (taking.chance, dealing.chance) == (None, None)
    assert 0 < taking.estimate == pytest.approx(dealing.estimate)  # LLL can as well be taken later
    assert "(an estimate)" in command("hint", "--lineup", LONG, "--discarded", "").stdout


def test_exact_chances_of_long_lineups_agree_with_plain_expectimax():
    found = set()
    for deal in osama.RandomDeals(40, seed=2):
        steps = Position.start(deal.cards).walk(osama.solve(deal).line)
        position = next(after for _, _, after in steps if len(after.cards) <= 22)
        position = position.deal(max(0, len(position.stock) - 4))
        found.add(osama.exact_chance(position) > 0)
        assert osama.exact_chance(position) == chance(position)
    assert found == {True, False}


def test_a_face_up_search_past_its_budget_gives_marked_estimates(monkeypatch):
    monkeypatch.setattr("osama.blind.hints.FACE_UP_BUDGET", 100)
    cards = osama.parse_cards(CLEAN[1])
    assert [(each.wins, each.estimate > 0) for each in osama.hint(cards[:4], stock=cards[4:]).options] == [(None, True)]
    assert not osama.solve(cards).winnable  # the budget ended with the hint


def test_the_unseen_cards_stand_in_for_the_discards_and_lines_count_from_now(command):
    assert max(option.chance for option in osama.hint("K 4 8 2", unseen="A 2 3 4 6 Q").options) == Fraction(19, 30)
    assert "(exactly 19/30)" in command("hint", "--lineup", "K 4 8 2", "--unseen", "Q 6 4 3 2 A").stdout
    said = command("hint", "--lineup", "K 4 8 2", "--stock", "3 A 6 Q 2 4").stdout
    assert re.search(r"wins this pass: .*deal \d, then take", said)
    assert not re.search(r"\d:[LR]{3}", said)

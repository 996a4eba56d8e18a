from itertools import combinations

import pytest
from hypothesis import given, strategies as st

import osama
from osama import Line, Move, Position, Rules, parse_cards
from support import VARIANTS, values


def lineup(text):
    cards = parse_cards(text)
    return Position(cards, (), len(cards))


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("7 5 K 5", ["RRR"]),
        ("3 7 9 Q", ["LLR"]),
        ("3 7 9 7", []),
        ("3 7 9 7 9", []),
        ("3 7 9 7 9 K", ["LLR"]),
        ("3 7 8 Q 9 J 4 2 K", ["LLR"]),
        ("3 6 6 8 K K 4", []),
        ("5 9 K 7 10 A", []),
        ("K Q J", ["RRR"]),
        ("K Q J T", ["RRR", "LRR", "LLR", "LLL"]),
        ("5 5", []),
    ],
)
def test_the_inventors_examples(text, moves):
    assert [move.name for move in lineup(text).moves] == moves


def test_one_removal_may_follow_another():
    assert osama.spell(lineup("3 7 8 Q 9 J 4 2 K").remove(Move.LLR).remove(Move.LLR).lineup) == "9 J 4"


def test_a_pass_opens_with_four_cards_or_all_there_are():
    assert len(Position.start(Rules().deck).lineup) == 4
    assert Position.start(parse_cards("K Q J"), Rules(jokers=True)).remove(Move.RRR).is_won


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("4:RRR", r"step 1 \(4:RRR\): 7 9 Q total 26"),
        ("3:RRR", "step 1 .* 4 cards are dealt"),
        ("4:LLR 8:RRR", "step 2 .* the stock has 3"),
        ("4:LLR 5:RRR", "step 2 .* only 2 cards"),
        ("4:LLR 6:LLL", "step 2 .* only RRR"),
    ],
)
def test_an_illegal_step_is_named(line, message):
    with pytest.raises(osama.IllegalError, match=message):
        Position.start(parse_cards("3 7 9 Q A K K")).play(Line.parse(line))


def test_lines_round_trip_and_malformed_ones_are_quoted():
    assert str(Line.parse(" 4:LRR  10:RRR")) == "4:LRR 10:RRR"
    with pytest.raises(osama.MalformedError, match="step 2, '10:RLR'"):
        Line.parse("4:LRR 10:RLR")


@pytest.mark.parametrize("targets", ["10,20", "10,20,31", "0,10,20", "11,21,31", "ten", ""])
def test_other_targets_are_refused(targets):
    with pytest.raises(osama.OsamaError, match="targets"):
        Rules.parse(targets)


@pytest.mark.parametrize("low", [1, 2, 3, 4, 6, 7, 8, 9])
def test_rules_with_a_dead_deck_are_refused_with_the_reason(low):
    with pytest.raises(osama.IllegalError, match=f"totals 360.*ends in {18 * low % 10}"):
        Rules(jokers=True, targets=(low, low + 10, low + 20))


def test_osama_is_a_ten_and_under_nines_a_seven():
    assert len(Rules().triplets) == 22
    assert [rules.last_value(values(rules.deck)) for rules in VARIANTS[:2]] == [10, 7]


def splits_by_trial(cards, rules):
    return len(cards) == rules.goal or any(
        sum(cards[place] for place in three) in rules.targets
        and splits_by_trial([card for place, card in enumerate(cards) if place not in three], rules)
        for three in combinations(range(len(cards)), 3)
    )


@given(st.sampled_from(VARIANTS), st.lists(st.integers(1, 10), max_size=10))
def test_safe_means_splitting_into_triplets(rules, cards):
    assert rules.is_safe(cards) == splits_by_trial(cards, rules)


def test_safety_is_not_convex():
    rules = Rules()
    assert rules.is_safe([5, 5, 10, 10, 10, 10, 10])
    assert rules.is_safe([2, 2, 4, 4, 9, 9, 10])
    assert not rules.is_safe([2, 4, 5, 9, 10, 10, 10])

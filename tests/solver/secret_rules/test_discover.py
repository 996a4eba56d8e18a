import io
import json
from itertools import combinations

import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama import Move, Position, RuleCard, Rules, parse_cards
from osama.engine.compositions import all_compositions
from support import VARIANTS, values

SAFE = [1, 22, 253, 1897, 9716, 33957, 79802, 126305, 148464, 148464, 126305, 79802, 33957, 9716, 1897, 253, 22, 1]
DEAD = [0, 0, 0, 0, 0, 16, 649, 5520, 14151, 21474, 31207, 42064, 37006, 18946, 5562, 842, 51, 0]


def test_the_known_counts_of_compositions():
    counts, safe = all_compositions(Rules())
    sizes = counts.sum(axis=1)
    assert [int((safe & (sizes == size)).sum()) for size in range(52, 0, -3)] == SAFE
    assert [int((~safe & (sizes == size)).sum()) for size in range(52, 0, -3)] == DEAD


@pytest.mark.slow
def test_the_shipped_card_is_what_discovery_finds(command):
    found = json.loads(command("discover", "--format", "json").stdout)
    assert found == json.loads(json.dumps(RuleCard.shipped().as_json()))
    rates = [rule["win_rate"] for rule in found["rules"]]
    assert rates[:3] == pytest.approx([0.566, 0.877, 0.985], abs=0.002)
    assert rates[4] > 0.999
    assert (found["last_card"], found["exact"]["win_rate"], found["compositions"]) == (10, 1, 978_322)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_variant_has_a_card_that_a_person_could_apply(variant):
    card = RuleCard.shipped(variant)
    assert (card.variant, card.last_card) == (variant, variant.osama)
    assert max(len(rule.checks) for rule in card.rules) <= 10
    assert card.rules[-1].wins.value > 0.99


def test_the_ladders_figures_are_what_the_strategy_wins_in_the_arena(tmp_path):
    card = osama.discover(games=1500, seed=3, most_rules=3)
    (tmp_path / "card.json").write_text(json.dumps(card.as_json()))
    players = [f"secret-rules:rules={count},file={tmp_path / 'card.json'}" for count in (0, 2, 3)]
    wins = [standing.wins for standing in osama.compare(players, 1500, 3).standings]
    assert wins == [card.plain_wins, card.rules[1].wins, card.rules[2].wins]


def fits(cards, subjects, rules, just_one=False):
    """Can all these values' cards, or just one of them, be put in triplets?"""
    first = next((card for card in cards if card in subjects), None)
    if first is None:
        return True
    rest = list(cards)
    rest.remove(first)
    for pair in {pair for pair in combinations(sorted(rest), 2) if first + sum(pair) in rules.targets}:
        fewer = list(rest)
        for card in pair:
            fewer.remove(card)
        if just_one or fits(fewer, subjects, rules):
            return True
    return False


def holds(check, cards, card):
    aside = list(cards)
    if card.last_card in aside:
        aside.remove(card.last_card)
    if check.form.name == "MINIMUM":
        return check.values[0] in cards
    if check.form.name == "RATIO":
        return sum(each in check.values for each in aside) <= check.number * sum(each in check.others for each in aside)
    return fits(aside, check.values, card.variant, just_one=check.form.name == "ORPHAN")


@settings(max_examples=300)
@given(st.sampled_from(VARIANTS), st.randoms(use_true_random=True), st.integers(6, 15))
def test_the_compiled_checks_do_what_the_rules_say(variant, rng, removals):
    cards, card = list(values(variant.deck)), RuleCard.shipped(variant)
    for triplet in rng.choices(variant.triplets, k=100):
        if len(cards) > 54 - 3 * removals and all(cards.count(value) >= triplet.count(value) for value in triplet):
            for value in triplet:
                cards.remove(value)
    passes = all(holds(check, cards, card) for rule in card.rules for check in rule.checks)
    assert (card.objection([cards.count(value) for value in range(11)]) is None) == passes
    assert passes or not variant.is_safe(cards)


@pytest.mark.parametrize(
    ("lineup", "reason"),
    [
        ("2 2 3 3 5 5 T", "that leaves no ten to be Osama"),
        ("A A A 2 2 3 T 6 6 8", "that leaves an ace with no partners"),
        ("T 2 3 5", None),
    ],
)
def test_a_fatal_move_is_explained_by_the_simplest_rule(lineup, reason):
    assert osama.why_fatal(Position(parse_cards(lineup), (), 52), Move.RRR) == reason


def test_a_comparison_says_how_games_were_lost():
    greedy = osama.compare(["greedy"], 3000)["greedy"]
    assert sum(greedy.fatal_causes.values()) == greedy.lost
    assert next(iter(greedy.fatal_causes)) == "no ten to be Osama"


@pytest.mark.parametrize(
    "change", [{"version": 2}, {"last_card": 11}, {"rules": [{}]}, {"targets": 5}, {"plain": None}]
)
def test_a_file_that_is_not_a_card_is_refused(change):
    with pytest.raises(osama.MalformedError, match="not a rule card"):
        RuleCard.load(io.BytesIO(json.dumps(RuleCard.shipped().as_json() | change).encode()))

import io
import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama import Move, Position, RuleCard, Rules, parse_cards
from osama.engine.compositions import all_compositions
from osama.secret_rules.candidates import Experience
from osama_strategies.secret_rules import secret_rules
from support import DATA, VARIANTS, values

SAFE = [1, 22, 253, 1897, 9716, 33957, 79802, 126305, 148464, 148464, 126305, 79802, 33957, 9716, 1897, 253, 22, 1]
DEAD = [0, 0, 0, 0, 0, 16, 649, 5520, 14151, 21474, 31207, 42064, 37006, 18946, 5562, 842, 51, 0]


def test_the_known_counts_of_compositions():
    counts, safe = all_compositions(Rules())
    sizes = counts.sum(axis=1)
    assert [int((safe & (sizes == size)).sum()) for size in range(52, 0, -3)] == SAFE
    assert [int((~safe & (sizes == size)).sum()) for size in range(52, 0, -3)] == DEAD


@pytest.mark.slow
def test_the_shipped_card_is_what_discovery_finds(command):
    found = json.loads(command("discover", "--format", "json", "--report", "card.html").stdout)
    assert found == json.loads(json.dumps(RuleCard.shipped().as_json()))
    assert (found["last_card"], found["exact"]["win_rate"], found["compositions"]) == (10, 1, 978_322)
    assert (command.folder / "card.html").read_text() == osama.card_page(RuleCard.shipped())


def test_the_standard_card_wins_what_is_known():
    card = RuleCard.shipped()
    assert [(rule.from_cards, rule.checks[0].form.name) for rule in card.rules][-1] == (25, "LAYOUT")
    assert card.rules[0].wins.value == pytest.approx(0.566, abs=0.002)
    assert 0.87 < card.rules[1].wins.interval[0] < 0.877
    assert card.rules[-1].wins.value == pytest.approx(0.9997, abs=0.0001)
    assert card.never_counting.rules[-1].wins.interval[0] > 0.999


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_variant_has_cards_that_a_person_could_play(variant):
    for card in (RuleCard.shipped(variant), RuleCard.shipped(variant).never_counting):
        text = " ".join(rule.text for rule in card.rules)
        assert (card.variant, card.last_card) == (variant, variant.osama)
        assert len(card.rules) <= 4
        assert len(text.split()) <= 90
        assert not re.search(r"(\w+(/|, )){4}", text)
        assert all(rule.effort_interval[0] <= rule.effort <= rule.effort_interval[1] for rule in card.rules)
        assert card.rules[-1].wins.interval[0] > 0.999


@pytest.mark.slow
def test_the_games_change_only_the_figures_and_those_are_what_the_strategy_wins(tmp_path):
    card, shipped = osama.discover(games=1500), RuleCard.shipped()
    his = card.never_counting
    for ours, theirs in zip([*card.rules, *his.rules], [*shipped.rules, *shipped.never_counting.rules], strict=True):
        assert (ours.checks, ours.example) == (theirs.checks, theirs.example)
    (tmp_path / "card.json").write_text(json.dumps(card.as_json()))
    settings = ["rules=0", "rules=2", "rules=3", "counts=false,rules=1", "counts=false,rules=3", "counts=false"]
    result = osama.compare([f"secret-rules:{each},file={tmp_path / 'card.json'}" for each in settings], 1500)
    rungs = card.rules[1], card.rules[2], his.rules[0], his.rules[2], his.rules[3]
    assert [standing.wins for standing in result.standings] == [card.plain_wins, *(rule.wins for rule in rungs)]


@pytest.mark.parametrize("variant", VARIANTS[1::5], ids=str)
def test_plain_play_shows_the_triplets_and_the_last_card(variant):
    seen = Experience.of(osama.RandomDeals(1000, 1, variant))
    assert (seen.triplets, seen.last_card) == (list(variant.triplets), variant.osama)
    assert len(Experience.of(osama.RandomDeals(1, 1, variant)).triplets) < len(variant.triplets)


@pytest.mark.parametrize("counts", [True, False])
def test_the_player_who_never_counts_does_not_use_the_first_stocks_cards(counts):
    differs = asked = 0
    for deal in osama.RandomDeals(100):
        position = Position.start(deal.cards)
        while position.stock:
            view = osama.View.of(position)
            choice = secret_rules(view, counts=counts)
            lowest = sorted((Counter(values(osama.STANDARD.deck)) - Counter(view.lineup)).elements())[: view.stock_size]
            other_stock = view._replace(unseen=tuple(map(lowest.count, range(11))))
            differs += choice != secret_rules(other_stock, counts=counts)
            asked, position = asked + bool(view.moves), position.after(choice)
    assert asked > 1000
    assert bool(differs) == counts


def lay_out(cards, partners, start=0):
    """The card's own words for laying out, followed with a list. Gives the verdict and the steps."""
    if not cards:
        return True, 0
    first, steps = next(value for value in partners if value in cards), 0
    for place, pair in list(enumerate(partners[first]))[start:]:
        steps, rest = steps + 1, Counter(cards)
        rest.subtract([first, *pair.split()])
        if min(rest.values()) >= 0:
            found, more = lay_out(list(rest.elements()), partners, place if rest[first] else 0)
            steps += more + (1 if found else 2)
            if found:
                return True, steps
    return False, steps


@pytest.mark.slow
def test_effort_is_the_steps_that_a_player_takes_in_real_games():
    card, steps = osama.discover(games=40), Counter()
    two_rules = replace(card, rules=card.rules[:2])
    for turn in (turn for game in range(1, 41) for turn in osama.replay("safe", game).turns):
        for move in (each for each in turn.position.moves if turn.choice is None or each <= turn.choice):
            left = [str(osama.Card(value)) for value in values(turn.position.remove(move).cards)]
            steps["looks for a ten"] += 1
            if len(left) <= 25 and two_rules.allows(osama.View.of(turn.position), move):
                left.remove("T")
                steps["layout"] += 1 + len(left) + lay_out(left, card.partners)[1]
    assert [card.rules[0].effort, card.rules[2].effort] == pytest.approx([n / 40 for n in steps.values()], abs=0.06)


def fits(cards, subjects, rules, just_one=False):
    """Can all these values' cards, or just one of them, be put in triplets?"""
    return _fits(tuple(sorted(cards)), tuple(subjects), rules, just_one)


@cache
def _fits(cards, subjects, rules, just_one):
    first = next((card for card in cards[::-1] if card in subjects), None)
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
    if len(cards) > check.from_cards:
        return True
    if check.form.name == "MINIMUM":
        return check.values[0] in cards
    if check.form.name == "LAYOUT":
        return card.variant.is_safe(cards)
    if check.form.name == "RATIO":
        return sum(each in check.values for each in aside) <= check.number * sum(each in check.others for each in aside)
    return fits(aside, check.values, card.variant, just_one=check.form.name == "ORPHAN")


CARDS = [*map(RuleCard.shipped, VARIANTS), *[RuleCard.load(DATA / "version-1" / "nines.json")] * 3]


@settings(max_examples=300)
@given(st.sampled_from(CARDS), st.randoms(use_true_random=True), st.integers(6, 15))
def test_the_compiled_checks_do_what_the_rules_say(card, rng, removals):
    cards, variant = list(values(card.variant.deck)), card.variant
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
        ("4 4 4 6 6 6 T 2 8 T", "that leaves a 4 with no partners once a ten is kept to be Osama"),
        ("T 2 3 5", None),
    ],
)
def test_a_fatal_move_is_explained_by_the_simplest_reason(lineup, reason):
    assert osama.why_fatal(Position(parse_cards(lineup), (), 52), Move.RRR) == reason


@pytest.mark.parametrize("variant", [VARIANTS[0], VARIANTS[1], VARIANTS[10]], ids=str)
@pytest.mark.lengthy
def test_every_reason_is_true_as_it_is_worded(variant):
    kinds = set()
    for deal in osama.RandomDeals(400, 1, variant):
        position = Position.start(deal.cards, variant)
        while position.choices and not (reason := position.moves and osama.why_fatal(position, position.moves[0])):
            position = position.after(position.choices[0])
        if not reason:
            continue
        left = list(values(position.remove(position.moves[0]).cards))
        claim, _, kept = reason.partition(" once ")
        named = [{"ace": 1, "ten": 10}.get(word) or int(word) for word in re.findall(r"\b(ace|ten|\d)s?\b", claim)]
        if kept:
            left.remove(variant.osama)
        if claim.endswith("to be Osama"):
            assert named == [variant.osama]
            assert variant.osama not in left
        else:
            assert not fits(left, named or range(11), variant, just_one=claim.endswith("no partners")), reason
        kinds.add((claim.split()[-1], bool(kept)))
    assert len(kinds) >= 2


def test_a_comparison_says_how_games_were_lost():
    greedy = osama.compare(["greedy"], 3000)["greedy"]
    assert sum(greedy.fatal_causes.values()) == greedy.lost
    assert next(iter(greedy.fatal_causes)) == "no ten to be Osama"


@pytest.mark.parametrize(
    "change", [{"version": 3}, {"last_card": 11}, {"rules": [{}]}, {"targets": 5}, {"plain": None}, {"order": [1]}]
)
def test_a_file_that_is_not_a_card_is_refused(change):
    with pytest.raises(osama.MalformedError, match="not a rule card"):
        RuleCard.load(io.BytesIO(json.dumps(RuleCard.shipped().as_json() | change).encode()))

import pytest
from hypothesis import given, settings

import osama
from osama import Move, Position, parse_cards
from support import BY_VARIANT, REFERENCE, VARIANTS, safe_endings, small_decks, small_positions, values


def test_every_known_answer():
    assert len(REFERENCE) == 426
    for row in REFERENCE:
        solution = osama.solve(row["deal"])
        end = Position.start(parse_cards(row["deal"])).play(solution.line)
        assert solution.winnable == end.is_won == (row["winnable"] == "true")
        assert solution.cards_left == len(end.cards) == int(row["cards_left"])
        assert end.is_safe


def agrees_with_brute_force(position):
    line, endings = osama.best_line(position), safe_endings(position)
    left = tuple(sorted(values(position.play(line).cards)))
    assert left in endings
    assert len(left) == min(map(len, endings))


@settings(max_examples=200)
@given(small_decks(most_triplets=7))
@pytest.mark.lengthy
def test_fresh_small_decks_agree_with_brute_force(deck):
    rules, cards = deck
    agrees_with_brute_force(Position.start(cards, rules))


@settings(max_examples=300)
@given(small_positions(most_triplets=6))
@pytest.mark.lengthy
def test_positions_in_mid_game_agree_with_brute_force(position):
    agrees_with_brute_force(position)


@given(small_positions())
def test_every_safe_end_state_is_found_once_smallest_first(position):
    found = [tuple(sorted(values(position.play(line).cards))) for line in osama.end_states(position)]
    assert sorted(found) == sorted(safe_endings(position))
    assert found == sorted(found, key=len)


def test_lll_can_matter_in_mid_game():
    position = Position(parse_cards("A 2 7 5 5 3 3 4 K"), parse_cards("K"), 51)
    line = osama.best_line(position)
    assert position.play(line).is_won
    assert Move.LLL in {step.move for step in line}


def test_a_dead_position_has_no_line():
    assert osama.best_line(Position.start(parse_cards("2 4 5 9 T T T"))) is None


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_whole_decks_replay_under_every_variant(rules):
    records = list(osama.solve_records(osama.RandomDeals(60, 3, rules)))
    assert [osama.verify(record) for record in records] == [record["winnable"] for record in records]


@pytest.mark.parametrize(("rules", "published"), [(VARIANTS[0], 0.984315), (VARIANTS[10], 0.980945)], ids=str)
def test_the_published_rates(rules, published):
    low, high = osama.solve_all(osama.RandomDeals(100_000, 1, rules)).winnable.interval
    assert low < published < high


def test_only_whole_decks_are_solved():
    with pytest.raises(osama.MalformedError, match="51 cards"):
        osama.solve(osama.Rules().deck[1:])


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_known_answers_of_every_variant(rules):
    rows = [row for row in BY_VARIANT if osama.Rules.parse(row["targets"], row["jokers"] == "true") == rules]
    assert len(rows) == 25
    assert [osama.solve(row["deal"], rules).cards_left for row in rows] == [int(row["cards_left"]) for row in rows]


def with_a_middle(rules, seed, opening):
    """Some twenty cards from late in a game: enough for states that differ only between their ends."""
    (deal,) = osama.RandomDeals(1, seed, rules)
    line = osama.solve(deal).line[:10]
    cards = osama.reshuffled(Position.start(deal.cards, rules).play(line).cards, seed, 1, 2)
    return Position((), cards, 0, rules).deal(opening)


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[1], VARIANTS[11]], ids=str)
@pytest.mark.parametrize("opening", [0, 4, 9, 16])
def test_longer_positions_and_their_end_states_agree_with_brute_force(rules, opening):
    for position in (with_a_middle(rules, seed, opening) for seed in range(12)):
        found = [tuple(sorted(values(position.play(line).cards))) for line in osama.end_states(position)]
        assert sorted(found) == sorted(safe_endings(position))
        assert found == sorted(found, key=len)

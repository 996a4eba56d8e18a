import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama import Line, Position, Step
from support import can_win, small_decks


@settings(max_examples=150)
@given(small_decks(), st.randoms(use_true_random=True))
@pytest.mark.lengthy
def test_the_choice_that_lost_a_pass_is_the_one_that_trying_everything_finds(deck, rng):
    rules, cards = deck
    start = now = Position.start(cards, rules)
    turns = []
    while (not now.is_won and (choice := rng.choice([*now.moves, *now.moves, None]))) or (now.stock and not now.is_won):
        turns.append((now, choice))
        now = now.after(choice)
    turns.append((now, None))
    found = osama.post_mortem(start, Line(Step(at.dealt, move) for at, move in turns if move))
    winning = sum(can_win(at) for at, _ in turns)
    assert [moment[:2] for moment in found.moments] == turns
    assert found.winnable == can_win(start) == start.play(found.best).is_won
    assert found.lost_at == (winning - 1 if winning and not now.is_won else None)
    fatal = [bool(move) and at.is_safe and not at.after(move).is_safe for at, move in turns]
    assert [bool(moment.why_fatal) for moment in found.moments] == fatal


def test_a_pass_that_is_not_over_is_not_yet_lost():
    start = Position.start(osama.parse_cards("T 2 3 5"))
    assert (osama.post_mortem(start, Line(), 4).lost_at, osama.post_mortem(start, Line()).lost_at) == (None, 0)


def test_the_chances_run_from_a_fresh_deals_to_certainty():
    found = osama.post_mortem(Position.start(osama.parse_deal("ms:617").cards), osama.solve("ms:617").line)
    assert (found.moments[0].chance, found.moments[-1].chance) == (pytest.approx(0.22, abs=0.05), 1)


def test_a_search_past_its_budget_leaves_the_blind_review(monkeypatch):
    monkeypatch.setattr("osama.blind.post_mortem.FACE_UP_BUDGET", 10)
    found = osama.post_mortem(Position.start(osama.parse_deal("ms:617").cards), Line())
    assert (found.winnable, found.lost_at, len(found.moments)) == (None, None, 49)


def reviewed(strategy, seed):
    turns = [turn for turn in osama.replay(strategy, 1, seed).turns if turn.pass_number == 1 and turn.choice]
    return osama.post_mortem(f"seed:{seed}:1", Line(Step(turn.position.dealt, turn.choice) for turn in turns))


def test_the_worst_mistake_is_not_the_choice_that_lost_face_up():
    found = reviewed("safe", 60)
    worst = found.mistakes[0]
    assert (worst.dealt, worst.better, worst.exact, found.moments[found.lost_at].position.dealt) == (45, None, True, 42)
    assert (worst.chance, worst.better_chance) == pytest.approx((0.090, 0.308), abs=0.0005)
    assert found.losses[found.lost_at] == 0


def test_a_gap_within_the_estimates_error_is_no_mistake():
    found = [reviewed("safe", seed) for seed in range(1, 6)]
    assert any(0 < loss < 0.0075 for each in found for loss in each.losses)
    assert all(one.exact or one.better_chance - one.chance > 0.0075 for each in found for one in each.mistakes)


@pytest.mark.slow
def test_luck_averages_zero():
    found = [reviewed("champion", seed) for seed in range(1, 121)]
    assert abs(sum(each.luck for each in found) / len(found)) < 0.12  # three standard errors

"""One judge gives every chance that a person is shown."""

import re
from fractions import Fraction

import pytest

import osama
from osama import Line, Position, Step, View
from osama.blind.contrast import contrast
from support import VARIANTS


def first_pass(seed, choose, rules=osama.STANDARD):
    """The start of a deal, and the line that a chooser plays."""
    start = now = Position.start(osama.RandomDeals(1, seed, rules).deal(1))
    steps = []
    while not now.is_won and ((move := choose(now) if now.moves else None) or now.stock):
        steps += [Step(now.dealt, move)] if move else []
        now = now.after(move)
    return start, Line(steps)


def as_hinted(position):
    (marked,) = (option for option in osama.hint(position, blind=True).options if option.best)
    return marked.move


def first_offer(position):
    return position.moves[0]


@pytest.mark.parametrize("seeds", [(387, 431, 530), pytest.param(range(1, 121), marks=pytest.mark.slow)], ids=len)
def test_the_choice_that_a_hint_marks_gives_nothing_away(seeds):
    for seed in seeds:
        found = osama.post_mortem(*first_pass(seed, as_hinted, VARIANTS[0 if seed % 4 else seed // 4 % len(VARIANTS)]))
        assert (found.mistakes, found.given_away) == ((), 0), seed


def test_hint_post_mortem_and_replay_show_the_same_chances():
    found = osama.post_mortem(*first_pass(46, first_offer))
    turns = {turn.position: turn for turn in osama.replay("greedy", 1, 46).turns if turn.pass_number == 1}
    for moment, exact, loss in zip(found.moments, found.exact, found.losses, strict=True):
        options = osama.hint(moment.position, blind=True).options
        chances = {each.move: float(each.chance if exact else each.estimate) for each in options}
        assert (moment.chance, loss) == (max(chances.values()), moment.chance - chances[moment.move])
        assert exact == (len(moment.position.stock) <= 10 or not moment.position.is_safe)
        if turn := turns.pop(moment.position, None):
            assert all(each.chance == chances[each.move] for each in turn.estimates)
            assert turn.exact == exact
    assert not turns


def test_choices_that_cannot_win_are_exactly_level_with_ten_cards_to_come():
    judged = osama.judge("9D 3C JC AC 2H 6S 4D 7S / JS KD 4S KC TD 4H TH QS / 44")
    assert (judged.exact, set(judged.chances.values())) == (True, {Fraction(0)})
    assert not any(map(judged.is_mistake, (each.move for each in judged.estimates)))


def test_a_view_is_judged_with_the_cards_that_it_sees():
    position = Position.start("ms:617").deal(2)
    blind, peeking, face_up = (osama.judge(View.of(position, sees=cards)) for cards in (0, 3, 52))
    assert (blind.exact, peeking.exact, face_up.exact) == (False, False, True)
    assert blind.chances != peeking.chances
    assert face_up.chances == {each.move: each.wins for each in osama.hint(position).options}


@pytest.mark.lengthy
def test_only_a_card_that_is_dealt_brings_luck():
    for seed in range(1, 9):
        found = osama.post_mortem(*first_pass(seed, first_offer))
        steps = zip(found.moments, found.losses, found.moments[1:], strict=False)
        by_cards = sum(after.chance - (before.chance - loss) for before, loss, after in steps if not before.move)
        assert found.luck == pytest.approx(by_cards, abs=1e-9)


def test_reshuffling_instead_of_winning_is_a_choice_and_not_luck():
    start, line = Position.start("seed:5:1"), osama.solve("seed:5:1").line
    won, thrown = osama.post_mortem(start, line), osama.post_mortem(start, line[:-1])
    assert (won.final_chance, thrown.final_chance, thrown.luck) == (1, 0, pytest.approx(won.luck))
    assert thrown.mistakes[0].why.facts == ("The better choice wins the game.",)


def test_a_fatal_move_is_the_first_mistake_even_in_a_pass_that_was_past_winning():
    found = osama.post_mortem(*first_pass(42, first_offer))
    (fatal,) = (place for place, moment in enumerate(found.moments) if moment.why_fatal)
    assert [each.moment == fatal for each in found.mistakes] == [True] + [False] * (len(found.mistakes) - 1)
    assert found.losses[fatal] < 0.0005


@pytest.mark.slow
def test_a_gamble_is_named_only_if_every_way_to_win_was_a_mistake():
    gambles = 0
    for seed in range(1, 61):
        start, line = first_pass(seed, as_hinted)
        found = osama.post_mortem(start, line)
        if found.lost_at is not None:
            position = found.moments[found.lost_at].position
            wins = [each.move for each in osama.hint(position).options if each.wins]
            assert bool(found.gamble) == all(map(osama.judge(position).is_mistake, wins))
            assert start.play(found.best).is_won
            gambles += bool(found.gamble)
    assert gambles


@pytest.mark.lengthy
def test_each_fact_is_true_and_favours_the_better_choice():
    def safe_moves(view):
        return [move for move in view.moves if not view.is_fatal(move)]

    def cards_that_help(view):
        values = [value for value in range(1, 11) for _ in range(view.unseen[value])]
        return sum(any(move.name != "LLL" for move in safe_moves(view.dealing(value))) for value in values)

    said = set()
    for seed in range(1, 9):
        start, line = first_pass(seed, first_offer)
        for position, move, after in start.walk(line):
            if not after.is_safe or after.is_won:
                break
            for own, better in ((move, None), (None, move)):
                why = contrast(position, own, better)
                views = [View.of(after if each else position) for each in (better, own)]
                facts, counts = " ".join(why.facts), [*map(cards_that_help, views)]
                found = re.search(r"stock, (\d+) .* and (\d+|none) ", facts)
                assert bool(found) == (counts[0] > counts[1])
                assert not found or [int(each.replace("none", "0")) for each in found.groups()] == counts
                assert ("uncovers" in facts) == bool(better and safe_moves(views[0]))
                assert why.leaves == (after if own else position).lineup
                said |= {fact.split()[0] for fact in why.facts}
    assert said == {"Only", "Of"}

import io

import pytest
from hypothesis import given, strategies as st

import osama
from osama import Move, Position, View
from support import VARIANTS, values


@osama.sees(2)
@osama.compiled(cache=True)
def uses_everything(view):
    """Lets every attribute and helper sway the choice."""
    mix = view.pass_number + view.stock_size * 3 + view.cards_left * 5 + view.rules.targets[1] + view.rules.goal
    mix += view.rules.jokers + view.rules.target + view.rng.below(1000) + int(view.rng.random() * 1000)
    for sequence in (view.lineup, view.unseen, view.upcoming, view.composition):
        for item in sequence:
            mix = (mix * 31 + item) % 1_000_003
    for move in view.moves:
        after = view.after(move)
        a, b, c = view.triplet(move)
        mix += a + 2 * b + 3 * c + view.is_fatal(move) + 2 * after.is_safe + len(after.moves) + sum(after.lineup[-2:])
        if len(view.upcoming):
            dealt = after.dealing(view.upcoming[0])
            mix += len(dealt.moves) + dealt.lineup[0] + len(dealt.upcoming) + dealt.unseen[10]
    mix += (view.moves[0] is Move.RRR) + 2 * (Move.LLR is not view.moves[-1]) + 5 * (Move.LLL in view.moves)
    if view.moves[0] == Move.LRR and mix % 3 == 0:
        return Move.LRR
    return None if mix % 2 else view.moves[mix % len(view.moves)]


@pytest.mark.parametrize(
    "rules",
    [rules if rules.target == 10 else pytest.param(rules, marks=pytest.mark.slow) for rules in VARIANTS],
    ids=str,
)
@pytest.mark.lengthy
def test_compiled_and_plain_play_the_same_games(rules):
    def games(strategy):
        records = io.BytesIO()
        osama.compare({"it": strategy}, 200, rules=rules, max_passes=6, output=records, format="csv")
        return records.getvalue()

    compiled = games(uses_everything)
    assert compiled == games(osama.sees(2)(lambda view: uses_everything(view)))
    assert b"error" not in compiled.partition(b"\n")[2]


@pytest.mark.slow
def test_check_passes_a_compiled_strategy():
    findings = {finding.check: finding.passed for finding in osama.check(uses_everything, rules=VARIANTS[11])}
    assert findings == dict.fromkeys(["legal", "repeatable", "no state", "compiles faithfully", "speed"], True)


@pytest.mark.parametrize("strategy", ["random", lambda view: [None, *view.moves][view.rng.below(len(view.moves) + 1)]])
def test_the_plain_rules_agree_with_the_arena(strategy):
    for game, rules in enumerate([VARIANTS[0], VARIANTS[3], VARIANTS[10]], 1):
        played = osama.replay(strategy, game, rules=rules)
        assert played.passes == played.turns[-1].pass_number
        assert (played.outcome == "won", played.outcome == "lost") == (played.end.is_won, not played.end.is_safe)
        assert sum(bool(turn.why_fatal) for turn in played.turns) == (played.outcome == "lost")
        assert sum(turn.lost_first_pass for turn in played.turns) == (
            played.winnable and not played.passes == 1 == played.end.is_won
        )


@given(st.integers(0, 10**6), st.integers(0, 48))
def test_the_views_helpers_follow_the_plain_rules(seed, dealt):
    (deal,) = osama.RandomDeals(1, seed)
    position = Position.start(deal.cards)
    for _ in range(dealt):
        position = position.after(position.choices[0])
    view = View.of(position)
    assert (view.is_safe, view.cards_left, view.upcoming) == (position.is_safe, len(position.cards), ())
    for move in view.moves:
        assert view.after(move)[:3] == View.of(position.remove(move))[:3]
        assert view.is_fatal(move) == (position.is_safe and not position.remove(move).is_safe)
    assert view.dealing(position.stock[0].value)[:3] == View.of(position.deal())[:3]


@pytest.mark.parametrize("strategy", ["lookahead", "random"])
def test_a_blind_strategy_decides_the_same_when_the_unseen_stock_is_reordered(strategy):
    def choices(cards):
        played = osama.replay(strategy, deals=osama.read_deals(texts=[osama.spell(cards)]))
        return [(turn.position.dealt, turn.choice) for turn in played.turns if turn.pass_number == 1]

    (deal,) = osama.RandomDeals(1, seed=5)
    one, other = choices(deal.cards), choices(deal.cards[:40] + deal.cards[:39:-1])
    assert one != other
    assert len(seen := [turn for turn in one if turn[0] <= 40]) > 5
    assert seen == other[: len(seen)]


def test_a_strategy_is_shown_exactly_the_position_and_the_cards_it_declared(tmp_path):
    log = tmp_path / "views"

    @osama.sees(3)
    def recorder(view):
        with log.open("a") as file:
            print(view[:4], view.upcoming, file=file)
        return view.moves[-1]

    turns = osama.replay(recorder, game=2).turns
    expected = [f"{View.of(t.position, t.pass_number)[:4]} {values(t.position.stock[:3])}" for t in turns]
    assert log.read_text().splitlines() == expected


@pytest.mark.parametrize(("rules", "sees"), [(VARIANTS[0], 0), (VARIANTS[1], 3), (VARIANTS[11], 99)], ids=str)
def test_a_plain_strategy_is_shown_the_view_of_each_position(rules, sees):
    shown = []

    @osama.sees(sees)
    def hoard(view):
        """Its lineups grow long."""
        shown.append(view)
        return None if view.stock_size > 3 or view.is_fatal(view.moves[-1]) else view.moves[-1]

    turns = osama.replay(hoard, 2, rules=rules, max_passes=3).turns
    assert max(len(view.lineup) for view in shown) > 40
    for view, turn in zip(shown, turns, strict=True):
        expected = osama.View.of(turn.position, turn.pass_number, sees)
        assert view._replace(rng=None) == expected._replace(rng=None)
        assert [*map(view.is_fatal, view.moves)] == [*map(expected.is_fatal, view.moves)]


def test_the_view_cannot_be_changed():
    def vandal(view):
        view.lineup[0] = 10

    assert "does not support item assignment" in osama.check(vandal)[0].detail
    with pytest.raises(osama.StrategyError, match="cannot be compiled"):
        osama.check(osama.compiled(vandal))

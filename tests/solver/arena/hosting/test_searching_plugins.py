"""What a compiled strategy has for searching, and what it is told when something cannot be compiled."""

import os
import shutil
from collections import Counter

import pytest
from hypothesis import given, strategies as st

import osama
from osama import Position, View
from support import ROOT, VARIANTS, small_positions

ROLLOUT = """
import osama

@osama.sees("k")
@osama.compiled(cache=True)
def choose(view, k=0):
    best, most = None, osama.network_chance(view.dealing(view.draw())) if view.stock_size else 0.0
    for move in view.moves:
        if osama.network_chance(view.after(move)) > most:
            best, most = move, osama.network_chance(view.after(move))
    return best
"""


@pytest.mark.slow
@pytest.mark.parametrize("sees", [0, 1])
def test_drawing_and_the_network_are_the_same_compiled(tmp_path, sees):
    (tmp_path / "mine.py").write_text(ROLLOUT)
    findings = {each.check: each.passed for each in osama.check(f"{tmp_path}/mine.py:k={sees}")}
    assert (findings["compiles faithfully"], all(findings.values())) == (True, True)


def test_a_drawn_card_is_any_of_the_unseen_alike():
    view = View.of("K 4 8 2 / A 2 3 Q K T / 46")
    counts = Counter(view.draw() for _ in range(6000))
    assert counts == pytest.approx({1: 1000, 2: 1000, 3: 1000, 10: 3000}, rel=0.1)
    assert View.of("K 4 8 2 / A 2 3 Q K T / 46", sees=1).draw() == 1


def test_the_networks_chance_is_the_estimates_with_no_depth():
    for deal in osama.RandomDeals(5):
        for position, _ in Position.start(deal).turns(osama.solve(deal).line):
            view = View.of(position)
            if view.stock_size > 6 or view.stock_size <= 3:
                best = max(each.chance for each in osama.estimate(view, 0, deepen=False))
                assert osama.network_chance(view) == pytest.approx(best, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("view.sample()", "mine.py line 5: `sample` cannot be compiled."),
        ("osama.estimate(view)", "mine.py line 5: `estimate` cannot be compiled. Without"),
        ("plain(view)", "mine.py line 5: `plain` cannot be compiled. If it is your own function, add @osama.compiled"),
        ("view.after(None)", "mine.py line 5: `view.after(None)` cannot be compiled (No implementation"),
        ("view.lineup + 'a'", "mine.py line 5: `view.lineup + 'a'` cannot be compiled ("),
        (
            "sum(card for card in view.lineup)",
            "mine.py line 5: `sum(card for card in view.lineup)` cannot be compiled (",
        ),
    ],
)
def test_what_cannot_be_compiled_is_named_in_one_line(tmp_path, line, message):
    helper = f"import osama\ndef plain(view): pass\n@osama.compiled\ndef inner(view):\n    {line}\n"
    (tmp_path / "mine.py").write_text(helper + "@osama.compiled\ndef choose(view): inner(view)")
    with pytest.raises(osama.StrategyError) as refusal:
        osama.compare([f"{tmp_path}/mine.py"], 1)
    assert (message in str(refusal.value), "\n" in str(refusal.value)) == (True, False), refusal.value


EXACT = """
import osama

@osama.compiled
def choose(view):
    if view.stock_size <= 5:  # its choice spells out a late digit of the chance
        digit = int(float(osama.exact_chance(view)) * 120 + 0.5) % 2
        return view.moves[0] if digit else None
    return None if view.is_fatal(view.moves[0]) else view.moves[0]
"""


@pytest.mark.slow
@pytest.mark.parametrize("rules", [osama.STANDARD, osama.Rules(True, (5, 15, 25)), osama.Rules(False, (9, 19, 29))])
def test_the_exact_chance_is_the_same_compiled(tmp_path, rules):
    (tmp_path / "fast.py").write_text(EXACT)
    (tmp_path / "plain.py").write_text(EXACT.replace("@osama.compiled", ""))
    result = osama.compare([f"{tmp_path}/fast.py", f"{tmp_path}/plain.py"], 300, rules=rules, output=tmp_path / "o.csv")
    games = [line.split(",")[2:] for line in (tmp_path / "o.csv").read_text().splitlines()[1:]]
    assert (games[::2], result.is_clean) == (games[1::2], True)
    assert len(set(map(tuple, games))) > 10


@pytest.mark.slow
def test_the_example_whose_functions_call_each_other_plays_well_and_is_cached(command, tmp_path):
    shutil.copy(ROOT / "examples" / "search.py", tmp_path)
    assert all(each.passed for each in osama.check(str(tmp_path / "search.py")))
    said = command("compare", "search.py", "safe", "--games", 400, "--max-passes", 1, "--luck", "--gate", "better")
    assert (said.returncode, len(list(tmp_path.glob("__pycache__/search.choose*.nbc")))) == (0, 1)


@given(small_positions().filter(lambda position: len(position.stock) <= osama.EXACT_STOCK))
def test_whatever_needs_no_stock_order_takes_a_view(position):
    view = View.of(position)
    assert osama.exact_chance(view) == osama.exact_chance(position)
    for move in view.moves:
        assert osama.chance_after(view, move) == osama.chance_after(position, move)
        assert osama.why_fatal(view, move) == osama.why_fatal(position, move)


def test_a_view_gets_a_blind_hint_and_is_refused_where_the_order_matters():
    position = Position.start("ms:617").deal(2)
    of_view, blind = (
        each.as_json()["options"] for each in (osama.hint(View.of(position)), osama.hint(position, blind=True))
    )
    assert [each["estimate"] for each in of_view] == [each["estimate"] for each in blind]
    with pytest.raises(osama.MalformedError, match=r"order.*sample"):
        osama.best_line(View.of(position))


@given(st.integers(1, 10_000), st.sampled_from(VARIANTS), st.randoms(use_true_random=True))
def test_a_views_helpers_follow_the_plain_rules_even_after_replace(number, rules, rng):
    position = Position.start(next(iter(osama.RandomDeals(1, 1, rules, number))))
    view = View.of(position)
    other = View.of(Position.start(osama.parse_cards("2 2 2 2"), rules))
    while position.stock:
        cards = tuple(card.value for card in position.lineup)
        shapes = [] if len(cards) < 3 else [osama.Move.RRR] if len(cards) == 3 else osama.Move
        assert view.moves == tuple(move for move in shapes if sum(move.split(cards)[0]) in rules.targets)
        replaced = other._replace(lineup=view.lineup, moves=view.moves, unseen=view.unseen)
        assert (view.lineup, view.is_safe, replaced.is_safe) == (cards, position.is_safe, position.is_safe)
        for move in view.moves:
            is_fatal = position.is_safe and not position.after(move).is_safe
            assert (view.is_fatal(move), replaced.is_fatal(move)) == (is_fatal, is_fatal)
        choice = rng.choice([*view.moves, *view.moves, None])
        view = view.dealing(position.stock[0].value) if choice is None else view.after(choice)
        position = position.after(choice)


def test_a_view_that_replace_made_impossible_is_refused():
    with pytest.raises(osama.IllegalError, match="5 cards worth 2"):
        osama.network_chance(View.of("ms:617")._replace(lineup=(2, 2, 2, 2, 2)))


def test_what_takes_a_view_takes_a_position_too():
    text = "K 4 8 2 / A 2 3 4 6 Q / 46"
    for function in osama.estimate, osama.network_chance:
        assert function(text) == function(Position.parse(text)) == function(View.of(text))


@given(small_positions(), st.integers(1, 6))
def test_whatever_is_dealt_a_view_sees_only_cards_that_the_stock_has(position, sees):
    view = View.of(position, sees=sees)
    for value in {card.value for card in position.stock}:
        dealt = view.dealing(value)
        is_possible = all(view.upcoming[1:].count(each) <= dealt.unseen[each] for each in view.upcoming)
        assert dealt.upcoming == (view.upcoming[1:] if is_possible else ())
        assert osama.Views.of([view], sees).dealing(value)[0].upcoming == dealt.upcoming
        assert len(dealt.sample().stock) == dealt.stock_size


DEALS_ANY_CARD = """
import osama

@osama.sees(4)
@osama.compiled
def choose(view):
    seen = 0
    for value, count in enumerate(view.unseen):
        if count and view.dealing(value).upcoming:
            seen += value * len(view.dealing(value).upcoming) + view.dealing(value).upcoming[-1]
    return None if seen % 3 == 1 or not view.moves else view.moves[0]
"""


@pytest.mark.slow
def test_dealing_past_seen_cards_is_the_same_compiled(tmp_path):
    (tmp_path / "mine.py").write_text(DEALS_ANY_CARD)
    findings = {each.check: each.passed for each in osama.check(f"{tmp_path}/mine.py")}
    assert (findings["compiles faithfully"], all(findings.values())) == (True, True)


ENDLESS = """
import osama

@osama.compiled
def down(steps):
    return 0.5 if steps == 0 else max(down(steps - 2), down(steps - 4))

@osama.compiled
def choose(view):
    return view.moves[0] if down(2 * view.stock_size + 1) else None
"""


@pytest.mark.slow
def test_compiled_recursion_without_end_comes_with_a_way_to_find_it(command, tmp_path):
    (tmp_path / "mine.py").write_text(ENDLESS)
    said = command("compare", "mine.py", "--games", 1, status=1).stderr
    assert "replay it with NUMBA_DISABLE_JIT=1" in said
    replay, env = said.partition("Replay it: osama ")[2].splitlines()[0], os.environ | {"NUMBA_DISABLE_JIT": "1"}
    said = command(*replay.split(), env=env, status=1, traceback=True).stderr
    assert ("RecursionError" in said, "line 6, in down" in said) == (True, True)


@pytest.mark.slow
def test_the_example_search_can_be_tuned():
    assert osama.tune(str(ROOT / "examples" / "search.py"), 4, trials=2).best.keys() == {"depth", "exact"}

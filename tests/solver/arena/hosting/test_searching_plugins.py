"""What a compiled strategy has for searching, and what it is told when something cannot be compiled."""

from collections import Counter

import pytest

import osama
from osama import Position, View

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

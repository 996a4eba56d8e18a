from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

import osama
from support import DATA, REFERENCE


def test_every_known_answer():
    for row in REFERENCE:
        record = osama.clock_record(row["deal"])
        assert f"{record['turned']},{record['last_card']}" == row["clock"]
        assert record["won"] == (record["turned"] == 52) == (record["cycle"] is None)


@given(st.integers(0, 2**63 - 1))
def test_arrays_queues_the_tree_and_plain_play_agree_deal_by_deal(seed):
    verdicts, so_far = [], 0
    for number, deal in enumerate(osama.RandomDeals(12, seed), 1):
        arrays, queues, *_ = osama.simulate_clock(number, seed)
        verdicts.append(osama.play_clock(deal).won)
        so_far += verdicts[-1]
        assert arrays.won.hits == queues.won.hits == so_far
        assert (osama.clock_cycle(deal) is None) == verdicts[-1]


@given(st.permutations(osama.STANDARD.deck))
def test_the_cycle_to_blame_is_real_and_its_bottom_cards_stay_face_down(deck):
    cycle, turned = osama.clock_cycle(deck) or (), osama.play_clock(deck).turned
    assert [deck[pile - 1].rank for pile in cycle] == [*cycle[1:], *cycle[:1]]
    assert bool(cycle) == (len(turned) < 52)
    assert not {deck[pile - 1] for pile in cycle} & set(turned)


def test_all_four_programs_win_one_game_in_thirteen_on_any_number_of_workers():
    runs = osama.simulate_clock(400_000, jobs=2)
    assert [run.won for run in runs] == [run.won for run in osama.simulate_clock(400_000, jobs=1)]
    assert [run.won.value for run in runs] == pytest.approx([1 / 13] * 4, abs=0.0013)  # three standard errors


def test_the_judge_changes_games_but_not_the_rate():
    judged = osama.judge_clock(26, 400_000)
    assert judged.as_dealt == osama.simulate_clock(400_000)[0].won
    assert min(judged.won_only_as_dealt, judged.won_only_reshuffled) > 20_000
    assert judged.paired.p_value > 0.003
    late = osama.judge_clock(51, 10_000)
    assert late.won_only_as_dealt == late.won_only_reshuffled == 0


@pytest.mark.parametrize(
    ("ranks", "suits", "deals"),
    [(1, 3, 1), (2, 4, 70), (5, 1, 120), (3, 3, 1680), pytest.param(4, 3, 369_600, marks=pytest.mark.slow)],
)
def test_the_proof(ranks, suits, deals):
    proof = osama.prove_clock(ranks, suits)
    assert {proof.dealt, proof.lazy, *proof.reshuffled} == {Fraction(1, ranks)}
    assert proof.deals == proof.lazy_decks == deals
    assert proof.won_iff_king_last


def test_the_commands(command):
    upside_down = " ".join(reversed(REFERENCE[0]["deal"].split()))
    (record,) = command.records("clock", "play", "--deal", upside_down, "--bottom-first")
    assert (record["turned"], record["last_card"]) == (41, "KC")
    assert " 41. Turn up KC" in command("clock", "play", "--deal", REFERENCE[0]["deal"], "--show").stdout
    assert "only values" in command("clock", "play", DATA / "decks" / "values_wrapped.txt", status=1).stderr
    assert "too many deals" in command("clock", "prove", "--ranks", 10**9, "--suits", 4, status=1).stderr

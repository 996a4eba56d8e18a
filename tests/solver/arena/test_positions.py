import numpy as np
import pytest

import osama
from support import VARIANTS


@pytest.mark.parametrize(
    ("strategy", "rules"),
    [
        ("greedy", VARIANTS[0]),
        (osama.sees(2)(lambda view: view.moves[-1]), VARIANTS[10]),
        (osama.batched(lambda views: views.action_mask.argmax(axis=1)), VARIANTS[0]),
    ],
    ids=["compiled", "plain", "batched"],
)
@pytest.mark.lengthy
def test_the_rows_are_the_turns_of_games_that_compare_does_not_play(strategy, rules):
    found = osama.positions(strategy, 4, seed=3, rules=rules)
    assert np.unique(found.game).tolist() == [10**15 + number for number in (1, 2, 3, 4)]
    expected = []
    for game in np.unique(found.game).tolist():
        played = osama.replay(strategy, game, 3, rules=rules)
        left = {turn.pass_number: len(turn.position.cards) - 3 * bool(turn.choice) for turn in played.turns}
        for turn in played.turns:
            view = osama.View.of(turn.position, turn.pass_number, played.sees)._replace(rng=None)
            expected.append((view, 4 if turn.choice is None else turn.choice, left[turn.pass_number]))
    views = (view._replace(rng=None) for view in found.views)
    assert list(zip(views, found.action, found.left_at_end, strict=True)) == expected
    assert (found.won == (found.left_at_end == rules.goal)).all()
    np.testing.assert_allclose(found.chances, osama.estimate(found.views, deepen=False).chance, atol=1e-6)


@pytest.mark.lengthy
def test_the_file_is_plain_arrays_and_the_same_on_any_workers(command, tmp_path):
    command("positions", "safe", "--games", 1100, "--max-passes", 1, "--depth", 0, "-o", "data.npz", "-j", 2)
    found = osama.positions("safe", 1100, max_passes=1, depth=0, jobs=1)
    with np.load(tmp_path / "data.npz", allow_pickle=False) as stored:
        assert (stored["lineup"] == found.views.lineup).all()
        assert (stored["action_mask"] == ~np.isnan(stored["chances"])).all()
    loaded = osama.Positions.load(tmp_path / "data.npz")
    np.testing.assert_equal(
        (loaded.chances, loaded.won, loaded.views.unseen), (found.chances, found.won, found.views.unseen)
    )
    assert "already exists" in command("positions", "safe", "-o", "data.npz", status=1).stderr


def test_a_file_has_the_types_and_random_numbers_of_what_was_saved(tmp_path):
    found = osama.positions("greedy", 5, depth=0)
    found.save(tmp_path / "data.npz")
    loaded = osama.Positions.load(tmp_path / "data.npz")
    with np.load(tmp_path / "data.npz") as stored:
        for name in ("lineup", "unseen", "upcoming", "stock_size", "pass_number", "action_mask"):
            assert stored[name].dtype == getattr(found.views, name).dtype == getattr(loaded.views, name).dtype
        assert {stored[name].dtype.name for name in ("stock_size", "action", "left_at_end", "game")} == {"int64"}
    numbers = loaded.views.rng.random().tolist()
    assert (len(set(numbers)), numbers) == (len(found), found.views.rng.random().tolist())


def test_bad_requests_and_files_are_refused(tmp_path):
    with pytest.raises(osama.StrategyError, match="ZeroDivisionError"):
        osama.positions(lambda view: 1 / 0, 5)
    with pytest.raises(osama.LimitError, match="at most 20,000,000"):
        osama.positions("safe", 10**9)
    np.savez(tmp_path / "other.npz", version=1)
    for name, content in {"empty.npz": b"", "text.npz": b"TD 9H", "cut.npz": b"PK\3\4"}.items():
        (tmp_path / name).write_bytes(content)
    for file in tmp_path.iterdir():
        with pytest.raises(osama.MalformedError, match="not a file from"):
            osama.Positions.load(file)

import io
import json
import re
from collections import Counter

import numpy as np
import pytest

import osama
from support import CLEAN

calls = Counter()


def remembers(view):
    calls["all"] += 1
    return view.moves[0] if calls["all"] % 9 else None


def records(strategies, games, **options):
    stream = io.BytesIO()
    result = osama.compare(strategies, games, output=stream, format="jsonl", **options)
    return result, stream.getvalue()


@pytest.mark.lengthy
def test_results_are_the_same_for_any_number_of_workers_even_with_a_stateful_plugin():
    strategies = ["random", remembers]
    assert records(strategies, 2000, jobs=1) == records(strategies, 2000, jobs=3)


def test_the_summary_is_what_the_records_add_up_to():
    result, text = records(["greedy", "safe"], 3000, seed=8)
    games = [json.loads(line) for line in text.splitlines()]
    greedy, safe = ([game["passes"] == 1 and game["outcome"] == "won" for game in games[start::2]] for start in (0, 1))
    split = Counter(zip(safe, greedy, strict=True))
    assert result.differences[1].paired == osama.Paired(3000, split[True, False], split[False, True])
    winnable = osama.solve_all(osama.RandomDeals(3000, 8)).winnable.hits
    assert result["greedy"].converted == osama.Rate(sum(greedy), winnable)
    passes = [game["passes"] for game in games[::2] if game["outcome"] == "won"]
    assert result["greedy"].passes.value == pytest.approx(np.mean(passes))


@pytest.mark.slow
def test_two_random_players_are_called_different_at_most_one_time_in_twenty():
    runs, size = 400, 400
    _, text = records(["random", "random"], runs * size)
    games = [json.loads(line) for line in text.splitlines()]
    won = np.array([game["outcome"] == "won" for game in games]).reshape(runs, size, 2)
    first_pass = won & (np.array([game["passes"] for game in games]).reshape(runs, size, 2) == 1)

    def p_value(flags):
        return osama.Paired(
            size, int((flags[:, 0] > flags[:, 1]).sum()), int((flags[:, 0] < flags[:, 1]).sum())
        ).p_value

    called = sum(min(osama.holm([p_value(a), p_value(b)])) < 0.05 for a, b in zip(won, first_pass, strict=True))
    assert (won[..., 0] != won[..., 1]).mean() > 0.3
    assert called <= 0.05 * runs


def test_verdicts():
    assert osama.compare(["greedy", "safe"], 1000).verdicts[0].startswith("safe beats greedy in wins by")
    assert "won the same games" in osama.compare(["safe", "safe"], 100).verdicts[0]
    level = osama.compare(["random", "random"], 1000)
    (bound,) = re.findall(r"too close to tell in wins; any difference is under ([0-9.]+) points", level.verdicts[0])
    assert 0 <= float(bound) - 100 * max(map(abs, level.differences[0].interval)) < 0.01


@pytest.mark.parametrize("name", ["out.json", "out.csv"])
@pytest.mark.slow
@pytest.mark.usefixtures("every_chunk_noted")
def test_a_comparison_resumes_with_its_errors_and_retirements(tmp_path, name):
    def interrupt(advance):
        if advance.done > 1000:
            raise KeyboardInterrupt

    strategies = {"greedy": "greedy", "broken": lambda view: 1 / 0}
    whole = osama.compare(strategies, 2000, output=tmp_path / f"whole-{name}")
    with pytest.raises(KeyboardInterrupt):
        osama.compare(strategies, 2000, output=tmp_path / name, watch=interrupt)
    with pytest.raises(osama.OutputError, match="strategies changed"):
        osama.compare(["greedy"], 2000, output=tmp_path / name, resume=True)
    seen = []
    assert osama.compare(strategies, 2000, output=tmp_path / name, resume=True, watch=seen.append) == whole
    assert seen[0].done > 250
    assert (tmp_path / name).read_bytes() == (tmp_path / f"whole-{name}").read_bytes()


@pytest.mark.lengthy
def test_deals_from_a_file_and_the_report(command, tmp_path):
    (tmp_path / "deals.txt").write_text("\n".join([CLEAN[0], "ms:0", CLEAN[2]]))
    (tmp_path / "<b>$x$.py").write_text("def choose(view): return view.moves[0]")
    done = command(
        "compare", "<b>$x$.py", "safe", "--deals", "deals.txt", "--report", "r.html", "--format", "csv", status=1
    )
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["index", "1", "1", "2", "3", "3"]
    page = (tmp_path / "r.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") >= 3
    assert "<b>" not in page
    assert "Game 3" in command("replay", "safe", "--deals", "deals.txt", "--game", 3).stdout


def test_a_comparison_holds_its_standings():
    result = osama.compare(["greedy", "safe"], 5)
    greedy, safe = result.standings
    assert (list(result), len(result), result[-1], result["greedy"]) == ([greedy, safe], 2, safe, greedy)
    assert ("greedy" in result, safe in result, "random" in result) == (True, True, False)

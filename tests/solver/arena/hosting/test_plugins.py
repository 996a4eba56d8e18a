import json
import os
import shlex
import subprocess
import sys

import pytest

import osama
from support import ROOT

RARE = "view.lineup[:3] == (10, 10, 9) and view.pass_number == 2"


def plugin(folder, body, head=""):
    text = f"import os, sys, time, osama\n{head}\ndef choose(view):\n    {body}\n    return view.moves[0]\n"
    (folder / "mine.py").write_text(text)
    return "mine.py:choose"


def summary(command, *args, **options):
    done = command("compare", *args, "--format", "json", **options)
    return json.loads(done.stdout), done.stderr


@pytest.mark.lengthy
def test_every_way_of_naming_a_strategy(tmp_path, monkeypatch):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack" / "neighbour.py").write_text("PLACE = 0")
    (tmp_path / "pack" / "random.py").write_text("import neighbour\nchoose = lambda view: view.moves[neighbour.PLACE]")
    (tmp_path / "pack" / "module.py").write_text("def pick(view, place=-1): return view.moves[place]")
    monkeypatch.chdir(tmp_path)

    class FreshEachGame:
        def __init__(self):
            self.passes = 1

        def choose(self, view):
            assert view.pass_number >= self.passes
            self.passes = view.pass_number
            return view.moves[0]

    ways = ["greedy", "pack/random.py", "pack.module:pick:place=0", lambda view: view.moves[0], FreshEachGame]
    result = osama.compare(ways, 600)
    assert len({(standing.wins, standing.passes, standing.errors) for standing in result.standings}) == 1


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("gredy", "did you mean greedy"),
        ("none.py:choose", "no such file"),
        ("mine.py:chose", "nothing called 'chose'"),
        ("no.module:choose", "no module"),
        ("peek:k=99", "from 0 to 16"),
        ("greedy:k=1", "no parameter k"),
        ("broken.py", "(?s)broken.py.*line 1.*ZeroDivisionError"),
        ("fatal.py", "crashed its process"),
    ],
)
def test_a_strategy_that_cannot_be_loaded(tmp_path, monkeypatch, name, reason):
    monkeypatch.chdir(tmp_path)
    plugin(tmp_path, "pass")
    (tmp_path / "broken.py").write_text("1 / 0")
    (tmp_path / "fatal.py").write_text("import os; os._exit(3)")
    with pytest.raises(osama.StrategyError, match=reason):
        osama.compare([name], 1)


@pytest.mark.parametrize("misdeed", ["raise KeyError('oops')", "os._exit(5)"])
@pytest.mark.slow
def test_failures_are_the_same_on_any_number_of_workers_and_can_be_replayed(command, tmp_path, misdeed):
    args = plugin(tmp_path, f"if {RARE}: {misdeed}"), "--games", 1000
    result, said = summary(command, *args, "-j", 2, status=1, traceback=True)
    assert summary(command, *args, "-j", 1, status=1, traceback=True)[0] == result
    first = result["strategies"][0]["failures"][0]
    assert first["replay"] in said
    assert first["message"] in command(*shlex.split(first["replay"])[1:], status=1, traceback=True).stderr


@pytest.mark.lengthy
def test_a_compiled_strategy_that_fails_gets_a_traceback():
    @osama.compiled
    def reckless(view):
        return view.moves[1 if view.pass_number == 3 else 0]

    (standing,) = osama.compare([reckless], 500).standings
    assert 0 < standing.errors < 500 == standing.wins.trials
    assert "in reckless" in standing.failures[0].message
    assert "IndexError" in standing.failures[0].message


def test_one_that_keeps_failing_is_retired():
    (standing,) = osama.compare([lambda view: 1 / 0], 2000, jobs=2).standings
    assert (standing.errors, standing.wins.trials, len(standing.failures)) == (25, 25, 3)


def test_one_that_never_removes_stalls():
    (standing,) = osama.compare([lambda view: None], 5, max_passes=3).standings
    assert (standing.stalled, standing.lost, standing.errors, standing.passes.value) == (5, 0, 0, None)


def test_what_a_plugin_prints_goes_to_standard_error(command, tmp_path):
    name = plugin(tmp_path, "print('thinking'); os.write(1, b'raw')", head="print('loading')")
    result, said = summary(command, name, "--games", 3)
    assert result["games"] == 3
    assert all(word in said for word in ("loading", "thinking", "raw"))


@pytest.mark.parametrize(
    ("head", "body", "failed"),
    [
        ("", "pass", []),
        ("import random", "return random.choice(view.moves)", []),
        ("", "return view.moves[os.urandom(1)[0] % len(view.moves)]", ["repeatable"]),
        ("calls = []", "calls.append(1)\n    if len(calls) % 7 == 0: return None", ["no state"]),
        ("", "return osama.Move.LLL", ["legal"]),
    ],
)
@pytest.mark.slow
def test_check(command, tmp_path, head, body, failed):
    said = command("check", plugin(tmp_path, body, head), status=bool(failed)).stdout
    assert [line[6:].partition(":")[0] for line in said.splitlines() if line.startswith("FAIL")] == failed


@pytest.mark.slow
def test_cached_machine_code_follows_an_edit_to_a_neighbour(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin(tmp_path, "return view.moves[PLACE]", head="from neighbour import PLACE\n@osama.compiled(cache=True)")
    wins = []
    for place in (0, -1):
        (tmp_path / "neighbour.py").write_text(f"PLACE = {place}")
        wins.append(osama.compare(["mine.py"], 2000).standings[0].passes)
    assert wins[0] != wins[1]


@pytest.mark.slow
def test_the_example_package_installs_and_plays(command, tmp_path):
    options = "--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT / "examples/plugin-package"], check=True)
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert "leftie" in [
        each["name"] for each in json.loads(command("strategies", "--format", "json", env=env).stdout)["strategies"]
    ]
    assert summary(command, "leftie", "--games", 50, env=env)[0]["strategies"][0]["wins"] == 50


def test_a_resumed_run_notices_a_change_to_a_neighbour_imported_late(tmp_path, monkeypatch):
    def interrupt(advance):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    name = plugin(tmp_path, "import late")
    (tmp_path / "late.py").write_text("SETTING = 1")
    with pytest.raises(KeyboardInterrupt):
        osama.compare([name], 600, output="out.json", watch=interrupt)
    (tmp_path / "late.py").write_text("SETTING = 2")
    with pytest.raises(osama.OutputError, match="strategies changed"):
        osama.compare([name], 600, output="out.json", resume=True)


@pytest.mark.parametrize("isolated", [True, False])
def test_ordinary_habits_neither_lose_data_nor_make_a_plugin_unrepeatable(tmp_path, monkeypatch, isolated):
    monkeypatch.chdir(tmp_path)
    body = "LOG.write('x'); return osama.Move[numpy.random.choice([*{move.name for move in view.moves}])]"
    name = plugin(tmp_path, body, head="import numpy\nLOG = open('log.txt', 'a')")
    turns = osama.replay(name, isolated=isolated).turns
    assert (tmp_path / "log.txt").read_text() == "x" * len(turns)
    assert osama.replay(name, isolated=isolated).turns == turns


def test_sees_may_be_declared_on_a_method():
    class Player:
        @osama.sees(2)
        def choose(self, view):
            assert len(view.upcoming) == min(2, view.stock_size)

    result = osama.compare([Player, Player()], 2, max_passes=1)
    assert [(standing.sees, standing.errors) for standing in result.standings] == [(2, 0)] * 2

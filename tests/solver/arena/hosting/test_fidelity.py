"""A strategy is judged as its author meant it."""

import importlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import osama
from osama import Move
from support import KILL, ROOT, has_ended, posix_only, wait_for

pytestmark = pytest.mark.usefixtures("in_folder")


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    for name in ("mymod", "settings", "late"):
        sys.modules.pop(name, None)


def plays(*strategies, games=300):
    return [(each.wins, each.passes, each.errors) for each in osama.compare(list(strategies), games).standings]


def by_truth(view):
    best = Move.RRR if Move.RRR in view.moves and not view.is_fatal(Move.RRR) else None
    for move in [move for move in view.moves if move]:
        if not best and not view.is_fatal(move):
            best = move
    first = view.moves[0]
    if not first or not bool(first) or not Move.RRR:
        return None
    return best or None


@pytest.mark.lengthy
def test_every_move_is_true_compiled_too():
    assert len(set(plays("safe", by_truth, osama.compiled(by_truth)))) == 1


TYPED = """
from __future__ import annotations
from typing import Literal
def choose(view: Unknown, careful: bool = True, take: float = 1, n: int = 1, tag: str = "", bare=True, size=2,
           mode: Literal["a", 7] = "a", most: int | None = 3):
    raise ValueError(repr([careful, take, n, tag, bare, size, mode, most]))
"""


def test_parameters_are_read_as_their_annotations_say():
    Path("mine.py").write_text(TYPED)
    played = osama.replay("mine.py:careful=no,take=2,n=3.0,tag=12,bare=off,size=0.5,mode=7,most=None")
    assert played.error.endswith("[False, 2.0, 3, '12', False, 0.5, 7, None]")


@pytest.mark.parametrize(
    ("setting", "wanted"),
    [("careful=maybe", "true or false"), ("take=abc", "a number"), ("n=true", "a whole number"), ("mode=b", "Literal")],
)
def test_other_values_are_refused_in_one_line(setting, wanted):
    Path("mine.py").write_text(TYPED)
    with pytest.raises(osama.StrategyError, match=rf"\A[^\n]* must be {wanted}[^\n]*\Z"):
        osama.replay(f"mine.py:{setting}")


def test_numpy_is_seeded_whatever_the_source_says():
    Path("mine.py").write_text(
        "from scipy.stats import uniform\nBAR = uniform.rvs()\n"
        "def choose(view): return view.moves[0] if uniform.rvs() < 0.5 + BAR / 2 else None"
    )
    assert plays("mine.py", games=20) == plays("mine.py", games=20)


MODULE = """
import functools, threading, osama, settings
A, LOCK = 0, threading.Lock()
@functools.cache
def remembered(): return A
class Player:
    B = 0
    def choose(self, view):
        import late
        with LOCK:
            raise ValueError(repr([A, remembered(), self.B, settings.C, late.D]))
@osama.compiled(cache=True)
def quick(view): return view.moves[A * settings.C]
"""


@pytest.mark.slow
def test_a_function_from_python_is_judged_as_the_caller_has_it():
    for name, text in {"mymod": MODULE, "settings": "C = 0", "late": "D = 0"}.items():
        Path(f"{name}.py").write_text(text)
    mymod, settings, late = map(importlib.import_module, ["mymod", "settings", "late"])
    assert plays(mymod.quick) == plays("greedy")
    mymod.A, mymod.Player.B, settings.C, late.D = 1, 2, -1, 4
    assert osama.replay(mymod.Player, isolated=True).error.endswith("[1, 1, 2, -1, 4]")
    assert plays(mymod.quick) == plays(lambda view: view.moves[-1]) != plays("greedy")


@pytest.mark.slow
def test_cached_code_follows_a_global_from_a_data_file():
    Path("mine.py").write_text(
        "import osama\nK = int(open('k').read())\n@osama.compiled(cache=True)\ndef choose(view): return view.moves[K]"
    )
    found = []
    for place in ("0", "-1"):
        Path("k").write_text(place)
        found += plays("mine.py")
    assert found[0] != found[1]


@pytest.mark.slow
def test_compiling_never_counts_as_playing():
    Path("mine.py").write_text(
        "import time, numba\nfrom numba.extending import overload\n"
        "def slow(): ...\n@overload(slow)\ndef _(): time.sleep(3); return lambda: 0\n"
        "first = numba.njit(lambda: slow())\ndef choose(view): return view.moves[first()]"
    )
    assert osama.compare(["mine.py"], 2, time_limit=2).standings[0].errors == 0


def interrupted(strategies, **options):
    def interrupt(advance):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        osama.compare(strategies, 500, output="out.json", watch=interrupt, jobs=1, **options)


def test_resuming_with_another_time_limit_is_refused():
    interrupted(["greedy"])
    with pytest.raises(osama.OutputError, match="time limit changed"):
        osama.compare(["greedy"], 500, output="out.json", resume=True, time_limit=5)


@pytest.mark.slow
def test_resuming_is_refused_for_other_weights_and_not_for_a_new_release(command, tmp_path):
    interrupted(["champion"])
    for package in ("solver/osama", "strategies/osama_strategies"):
        shutil.copytree(ROOT / package, tmp_path / "new" / Path(package).name)
    with open("new/osama_strategies/champion.py", "a") as source:
        source.write("# A new release.\n")
    (weights,) = (tmp_path / "new").rglob("network.npz")
    shipped, args = weights.read_bytes(), ("compare", "champion", "--games", 500, "-o", "out.json", "--resume")
    stored = dict(np.load(weights))
    stored["weights"][-20:] = 0
    np.savez(weights, **stored)
    env = os.environ | {"PYTHONPATH": str(tmp_path / "new")}
    assert "champion now plays differently" in command(*args, env=env, status=1).stderr
    weights.write_bytes(shipped)
    command(*args, env=env)
    assert json.loads(Path("out.json").read_text())["games"] == 500


def test_a_file_that_a_strategy_reads_is_never_overwritten(command):
    card = json.dumps(osama.RuleCard.shipped().as_json())
    for name, option in (("card.json", "-o"), ("card.html", "--report")):
        Path(name).write_text(card)
        assert "input file" in command("compare", f"secret-rules:file={name}", option, name, "--force", status=1).stderr
        assert Path(name).read_text() == card


SLEEPER = """
import subprocess, time
def choose(view):
    subprocess.Popen(["sleep", "600"])
    open("started", "a").write("x")
    time.sleep(600)
"""


@posix_only
@pytest.mark.parametrize("blow", [signal.SIGTERM, KILL])
def test_no_process_outlives_a_comparison_and_workers_share_one_host(command, blow):
    Path("mine.py").write_text(SLEEPER)
    with command.start("compare", "mine.py", "--games", 750, "-j", 16, "--time-limit", 600) as run:
        wait_for(lambda: Path("started").exists() and Path("started").read_text() == "xxx")
        family = psutil.Process(run.pid).children(recursive=True)
        hosts = {each.parent().ppid() for each in family if each.name() == "sleep"}
        run.send_signal(blow)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert len(hosts) == 1  # each chunk's sleeper was started by a fork of it
    wait_for(lambda: all(map(has_ended, family)))


def test_replay_commands_are_quoted_for_windows_there(monkeypatch):
    monkeypatch.setattr("osama.arena.failures.sys", SimpleNamespace(platform="win32"))
    Path("my plugin.py").write_text("def choose(view): 1 / 0")
    (standing,) = osama.compare(["my plugin.py"], 1).standings
    assert standing.failures[0].replay.startswith('osama replay "my plugin.py" ')
